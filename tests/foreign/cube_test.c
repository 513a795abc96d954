#include "tests/foreign/support.h"

#include <stdio.h>
#include <zlib.h>

/*
 * Two ranks of one thread, and a location for metrics. The paths, in the order of the XML:
 * solver > main > (MPI_Init, step > (f<int>, MPI_Send), MPI_Finalize).
 */
enum {
    PATHS = 7,
    COLUMNS = 3
};

#define METRIC(id, type, name, dtype)                                                              \
    "<metric id=\"" #id "\" type=\"" type "\"><uniq_name>" name "</uniq_name><dtype>" dtype        \
    "</dtype></metric>\n"
#define REGION(id, name, paradigm, role)                                                           \
    "<region id=\"" #id "\" mod=\"a.cpp\" begin=\"7\"><name>" name "</name><paradigm>" paradigm    \
    "</paradigm><role>" role "</role></region>\n"
#define PROCESS(rank, id, more)                                                                    \
    "<systemtreenode Id=\"1\"><name>node n" #rank "</name><class>node</class><locationgroup "      \
    "Id=\"0\"><name>MPI Rank</name><rank>" #rank "</rank><type>process</type><location Id=\"" #id  \
    "\"><rank>0</rank><type>thread</type></location>" more "</locationgroup></systemtreenode>\n"

// clang-format off
static const char anchor[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\"><metrics>\n"
    METRIC(0, "EXCLUSIVE", "visits", "UINT64")
    METRIC(1, "INCLUSIVE", "time", "DOUBLE")
    METRIC(8, "EXCLUSIVE", "bytes_sent", "UINT64")
    "</metrics><program>\n"
    REGION(0, "solver", "measurement", "artificial")
    REGION(1, "main", "compiler", "function")
    REGION(2, "MPI_Init", "mpi", "function")
    REGION(3, "step", "compiler", "function")
    REGION(4, "f&lt;int&gt;", "compiler", "function")
    REGION(5, "MPI_Send", "mpi", "point2point")
    REGION(6, "MPI_Finalize", "mpi", "function")
    "<cnode id=\"0\" calleeId=\"0\"><cnode id=\"1\" calleeId=\"1\"><cnode id=\"2\" calleeId=\"2\"/>\n"
    "<cnode id=\"4\" calleeId=\"3\"><cnode id=\"5\" calleeId=\"4\"/><cnode id=\"6\" calleeId=\"5\"/>"
    "</cnode>\n<cnode id=\"3\" calleeId=\"6\"/></cnode></cnode>\n</program><system>\n"
    PROCESS(1, 2, "")
    PROCESS(0, 0, "<location Id=\"1\"><rank>1</rank><type>metric</type></location>")
    "</system></cube>\n";
// clang-format on

static const double visits[PATHS][COLUMNS] = {
    {1, 0, 1}, {1, 0, 1}, {1, 0, 1}, {100, 0, 100}, {10000, 0, 5000}, {1000, 0, 500}, {1, 0, 1}};
/* An inclusive metric has the children of each path together: MPI_Finalize comes before f. */
static const double times_s[PATHS][COLUMNS] = {
    {1.5, 0, 1.5},     {1.25, 0, 1.25},  {0.125, 0, 0.125}, {0.75, 0, 0.5},
    {0.125, 0, 0.125}, {0.25, 0, 0.125}, {0.375, 0, 0.25}};

struct form {
    bool big_endian, packed;
};

static void put_number(FILE *file, struct form form, uint64_t number, size_t size)
{
    for (size_t at = 0; at < size; at++)
        fputc((int)(number >> 8 * (form.big_endian ? size - 1 - at : at) & 0xff), file);
}

static FILE *start_member(int metric, const char *kind, const char *mark)
{
    char path[32];
    snprintf(path, sizeof path, "in/%d.%s", metric, kind);
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(mark, file) >= 0);
    return file;
}

static size_t encode_row(struct form form, const double *values, bool integral, uint8_t out[128])
{
    char plain[COLUMNS * 8 + 1];
    FILE *file = fmemopen(plain, sizeof plain, "w");
    for (size_t column = 0; column < COLUMNS; column++) {
        uint64_t bits = (uint64_t)values[column];
        if (!integral)
            memcpy(&bits, &values[column], sizeof bits);
        put_number(file, form, bits, 8);
    }
    fclose(file);
    uLongf size = form.packed ? 128 : COLUMNS * 8;
    memcpy(out, plain, COLUMNS * 8);
    cr_assert(!form.packed || compress(out, &size, (uint8_t *)plain, COLUMNS * 8) == Z_OK);
    return size;
}

/* The rows of `count` paths, from number `first` on. With all paths, the index is dense. */
static void write_metric(struct form form, int metric, const double (*rows)[COLUMNS], size_t first,
                         size_t count)
{
    FILE *file = start_member(metric, "index", "CUBEX.INDEX");
    put_number(file, form, 1, 4);
    put_number(file, form, 0, 2);
    put_number(file, form, count == PATHS ? 3 : 1, 1);
    for (size_t at = 0; count < PATHS && at <= count; at++)
        put_number(file, form, at ? first + at - 1 : count, 4);
    fclose(file);
    uint8_t row[128];
    file = start_member(metric, "data", form.packed ? "ZCUBEX.DATA" : "CUBEX.DATA");
    if (form.packed)
        put_number(file, form, count, 8);
    for (size_t at = 0, from = 0; form.packed && at < count; at++) {
        size_t size = encode_row(form, rows[at], metric != 1, row);
        put_number(file, form, at * COLUMNS * 8, 8);
        put_number(file, form, from, 8);
        put_number(file, form, size, 8);
        from += size;
    }
    for (size_t at = 0; at < count; at++)
        fwrite(row, 1, encode_row(form, rows[at], metric != 1, row), file);
    fclose(file);
}

static void write_members(struct form form)
{
    run_ok("rm -rf in && mkdir -p in run");
    write_text("in/anchor.xml", anchor);
    write_metric(form, 0, visits, 0, PATHS);
    write_metric(form, 1, times_s, 0, PATHS);
    write_metric(form, 8, (const double[][COLUMNS]){{8000, 0, 4000}}, 5, 1);
}

/* After a shell command has changed the members. */
static void pack(const char *change)
{
    run_ok("rm -rf changed && cp -r in changed && cd changed && { %s; } && "
           "tar --format=ustar -cf ../run/profile.cubex *",
           change);
}

static void set_up(void)
{
    scratch_enter();
    write_members((struct form){0});
    pack("true");
    write_table("table", "scorep", 1000, 100);
}

TestSuite(cube, .init = set_up, .fini = support_forget);

static void assert_shown(const char *path)
{
    const char *out = run_ok(MPITARE " show %s --format csv", path).out;
    assert_contains(out, "\n0,MPI_Send,1000,8000,0.375,,,,,0,");
    assert_contains(out, "\n1,MPI_Send,500,4000,0.25,");
    assert_contains(out, "\n1,MPI_Finalize,1,0,0.125,");
    assert_contains(run_ok(MPITARE " show %s", path).out,
                    "solver: 2 ranks on 2 hosts, under Score-P\nThe run took 1.00 s");
}

Test(cube, every_form_of_the_file_gives_the_same_rows)
{
    for (int form = 0; form < 4; form++) {
        write_members((struct form){form & 1, form & 2});
        pack(form & 2 ? "gzip anchor.xml && mv anchor.xml.gz anchor.xml" : "true");
        assert_shown("run");
    }
    run_ok("cp run/profile.cubex renamed && gzip <renamed >packed.cubex");
    assert_shown("renamed");
    assert_shown("packed.cubex");
    /* The version field of CubeW 4.8, which also leaves the checksum wrong. */
    run_ok("printf '\\0' | dd of=renamed bs=1 seek=264 conv=notrunc && ! tar tf renamed");
    assert_shown("renamed");
}

Test(cube, regions_have_their_visits_and_exclusive_times_and_lose_their_probes)
{
    const json_t *correction = correct_json("run --table table");
    assert_near(field(correction, "gross_s"), 1, 1e-9);
    assert_near(field(correction, "net_low_s"), 1 - 1500 * 1e-6 - 15202 * 1e-7, 1e-9);
    assert_near(function_field(correction, "MPI_Send", "net_s"), 0.625 - 1500 * 0.6e-6, 1e-9);
    cr_assert_eq(json_array_size(json_object_get(correction, "regions")), 3);
    cr_assert_eq(region_field(correction, "f<int>", "visits"), 15000);
    assert_near(region_field(correction, "f<int>", "gross_s"), 0.375, 1e-9);
    /* Half of a visit's cost lies in its caller's time, and 40% of a call's. */
    assert_near(region_field(correction, "f<int>", "tare_s"), 15000 * 50e-9, 1e-9);
    assert_near(region_field(correction, "step", "tare_s"), 15200 * 50e-9 + 1500 * 400e-9, 1e-9);
    assert_near(region_field(correction, "step", "gross_s"), 0.25, 1e-9);
    assert_near(region_field(correction, "main", "gross_s"), 0.75, 1e-9);
    cr_assert(!doubts(correction, "totals"));
    assert_refused("correct run --table table -o net", "cannot be written");
    assert_refused("export run --to csv -o calls", "only a trace");
}

Test(cube, a_filter_drops_the_small_function_and_keeps_the_path_to_mpi)
{
    write_table("table", "scorep", 0, 10000);
    const char *out =
        run_ok(MPITARE " filter run --table table --budget 5%% --for scorep -o rules >said && "
                       "cat rules")
            .out;
    assert_contains(out, "f<int>");
    cr_assert(!strstr(out, "step"), "%s", out);
}

Test(cube, what_score_p_lost_and_times_that_do_not_add_up_are_told)
{
    pack("sed -i s/step/COLLAPSE/ anchor.xml");
    cr_assert(doubts(correct_json("run --table table"), "collapsed"));
    pack("sed -i '/bytes_sent/d' anchor.xml");
    assert_contains(run_ok(MPITARE " show run --format csv").out, "\n0,MPI_Send,1000,,0.375,");
    double wrong_s[PATHS][COLUMNS];
    memcpy(wrong_s, times_s, sizeof wrong_s);
    wrong_s[5][2] = 0.5;
    write_metric((struct form){0}, 1, (const double(*)[COLUMNS])wrong_s, 0, PATHS);
    pack("true");
    assert_contains(run_ok(MPITARE " show run").err, "on rank 1, step took 500 ms");
}

Test(cube, other_settings_damage_and_excess_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"sed -i s/UINT64/TAU_ATOMIC/ anchor.xml", "SCOREP_PROFILING_FORMAT=cube4"},
        {"sed -i s/bytes_sent/num_threads/ anchor.xml", "SCOREP_PROFILING_FORMAT=cube4"},
        {"sed -i s/INCLUSIVE/POSTDERIVED/ anchor.xml", "cube_remap2"},
        {"sed -i '/>time</s|</metric>||; /bytes_sent/s|$|</metric>|' anchor.xml", "cube_remap2"},
        {"rm anchor.xml", "no anchor.xml"},
        {"rm 1.index", "no 1.index"},
        {"rm 1.*", "lacks the values"},
        {"truncate -s -8 0.data", "0.data: it should hold 7 rows of 3 values"},
        {"truncate -s -1 8.index", "8.index: it does not fit"},
        {"sed -i '$d' anchor.xml", "anchor.xml:20: no element found"},
        {"sed -i 's/calleeId=\"5/calleeId=\"55/' anchor.xml", "anchor.xml:15: region 55 is not"},
        {"sed -i 's/location Id=\"2/location Id=\"3/' anchor.xml", "location 3 is out of range"},
        {"sed -i 's|<rank>1</rank><type>p|<rank>900000</rank><type>p|' anchor.xml", "900001 ranks"},
        {"sed -i '1a <!DOCTYPE cube [<!ENTITY a \"b\">]>' anchor.xml", "no DOCTYPE"},
        {"yes '<a>' | head -n 70000 >anchor.xml", "nested 65536 deep"},
        {"head -c 20000000 /dev/zero | gzip >anchor.xml", "1000 times its packed size"},
        {"{ sed '/<.program>/,$d' ../in/anchor.xml; yes '<cnode calleeId=\"1\"/>' | head -n 3000;"
         "echo '</program><locationgroup Id=\"0\"><rank>0</rank>'; seq 0 2999 | "
         "sed 's|.*|<location Id=\"&\"><rank>&</rank></location>|'; "
         "echo '</locationgroup></cube>'; } >anchor.xml",
         "too small to hold their values"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        pack(cases[index][0]);
        assert_refused("show run", cases[index][1]);
    }
    pack("true");
    run_ok("truncate -s 7000 run/profile.cubex && echo '<cube>' >old.cube");
    assert_refused("show run", "cut short");
    assert_refused("show old.cube", "cube3to4");
    run_ok("rm run/profile.cubex && touch run/scorep.cfg");
    assert_refused("show run", "SCOREP_ENABLE_PROFILING");
}
