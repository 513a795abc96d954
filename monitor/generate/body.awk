# The steps of one wrapper, for any binding. The script for the binding defines raw(f, n) and
# value(f, n): the text of @N and of $N.

function counts_of(f, n) {
    return (type[f, n] == "int[]" ? "narrow" : "wide") "_counts(" raw(f, n) ")"
}

function expand(f, text,    done, n) {
    gsub(/(describe|prepare|release|keep|add|lifecycle)_[a-z_]+\(/, "&\\&call, ", text)
    gsub(/, \)/, ")", text)
    while (match(text, /[$@][0-9]+/)) {
        n = substr(text, RSTART + 1, RLENGTH - 1) + 0
        done = done substr(text, 1, RSTART - 1)
        if (substr(text, RSTART, 1) == "@")
            done = done raw(f, n)
        else
            done = done (type[f, n] ~ /\[\]$/ ? counts_of(f, n) : value(f, n))
        text = substr(text, RSTART + RLENGTH)
    }
    return done text
}

function print_step(f, condition, text) {
    if (text == "")
        return
    text = expand(f, text)
    gsub(/; /, ";\n        ", text)
    print "    " (condition == "" ? "" : "if (" condition "(&call)) ") "{\n        " text ";\n    }"
}

function print_description(f, condition, text) {
    is_describing = 1
    print_step(f, condition, text)
    is_describing = 0
}

# Only a blocking collective leaves ranks in step, and only the general probe acts on that.
function print_steps(f, real_call, inlined,    describe) {
    describe = snippet[f, "describe"]
    if (form[f] != "")
        describe = "describe_new_request($" arity[f] "); " describe
    print_step(f, "", snippet[f, "before"])
    print_step(f, "call_releases", snippet[f, "release"])
    print_step(f, "call_describes", snippet[f, "prepare"])
    print "    call_enter(&call);"
    print "    int code = " real_call ";"
    print "    call_leave(&call, code);"
    if (class[f] != "collective" || form[f] == "" && !inlined)
        print_step(f, "call_keeps", snippet[f, "keep"])
    if (form[f] == "persistent")
        print_step(f, "call_keeps", describe "; keep_persistent()")
    else
        print_description(f, "call_describes", describe)
    print "    call_close(&call);"
    print_step(f, "", snippet[f, "after"])
}
