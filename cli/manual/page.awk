# awk -v command=NAME -v release=TEXT -f page.awk commands.def HELP [overview.man]
# Writes a command's man page from its --help, unwrapped. With no command, it writes the overview.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function section(title) {
    if (title != current)
        print ".SH " title
    current = title
}

FNR == 1 { file++ }

file == 1 {
    split($0, quoted, "\"")
    if (/^JOB/)
        job[count + 1] = ".SS " quoted[2] "\n"
    if (!sub(/^COMMAND\(/, ""))
        next
    name = substr($0, 1, index($0, ",") - 1)
    names[++count] = name
    summary[name] = quoted[2]
    next
}

file == 2 && FNR == 1 {
    page = "mpitare" (command ? "-" command : "")
    printf ".TH %s 1 \"\" \"%s\" \"User Commands\"\n", toupper(page), release
}

file == 3 && $0 == "@COMMANDS@" {
    for (at = 1; at <= count; at++)
        printf "%s.TP\n.BR mpitare\\-%s (1)\n%s\n", job[at], names[at], roff(summary[names[at]])
    next
}
file == 3 { print }
!command { next }

FNR == 1 { printf ".SH NAME\nmpitare\\-%s \\- %s\n", command, summary[command] }

sub(/^(Usage|  or): +mpitare [a-z]+ /, "") {
    section("SYNOPSIS")
    printf ".B mpitare %s\n%s\n.br\n", command, roff($0)
    next
}

/^$/ { next }

match($0, /^  (-., |    )--[^ ]+/) {
    section("OPTIONS")
    option = substr($0, 3, RLENGTH - 2)
    help = substr($0, RLENGTH + 1)
    sub(/^ +/, "", option)
    sub(/^ +/, "", help)
    printf ".TP\n\\fB%s\\fR\n", roff(option)
    if (help)
        print roff(help)
    next
}

# The help of a long option starts on a line of its own, and a group's title one column in.
current == "OPTIONS" && sub(/^          +/, "") { print roff($0); next }
/^ [^ ].*:$/ { section("OPTIONS"); print ".SS " roff(substr($0, 2, length($0) - 2)); next }

{
    section(current == "SYNOPSIS" || current == "DESCRIPTION" ? "DESCRIPTION" : "NOTES")
    if (sub(/^  /, ""))
        printf ".RS\n.EX\n%s\n.EE\n.RE\n", roff($0)
    else
        print roff($0)
}

END {
    if (command)
        print ".SH SEE ALSO\n.BR mpitare (1)"
}
