#include "tests/library/script.h"

#include "tests/support/run.h"

#include <stdlib.h>

void assert_the_page_is_enough(const char *table_path)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("Python cannot load a sanitized library");
#endif
    if (run(PYTHON " -c 'import ctypes'").status)
        cr_skip_test("no Python");
    const char *out = run_ok(PYTHON " " SRCDIR "/tests/library/from_the_page.py " BUILDDIR
                                    "/.libs/libmpitare.so %s",
                             table_path)
                          .out;
    cr_assert_gt(strtol(out, NULL, 10), 1000, "%s", out);
}
