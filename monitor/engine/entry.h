/* An exported name's jump through the table, where the compiler would make it a call. */
#ifndef MPITARE_MONITOR_ENGINE_ENTRY_H
#define MPITARE_MONITOR_ENGINE_ENTRY_H

/*
 * On POWER, a function that calls through a pointer must afterwards restore r2, its table of
 * contents. This one never uses r2, and ".localentry 1" leaves the restoring to its caller.
 */
#if defined(__powerpc64__) && _CALL_ELF == 2
#define ASSEMBLE_ENTRY(name, number, visibility)                                                   \
    __asm__(".pushsection .text\n"                                                                 \
            ".p2align 4\n"                                                                         \
            ".globl " #name "\n"                                                                   \
            "." #visibility " " #name "\n"                                                         \
            ".type " #name ", @function\n" #name ":\n"                                             \
            ".localentry " #name ", 1\n"                                                           \
            "    mflr 0\n"                                                                         \
            "    bcl 20, 31, 1f\n"                                                                 \
            "1:  mflr 11\n"                                                                        \
            "    mtlr 0\n"                                                                         \
            "    addis 11, 11, (dispatch_table + 8 * " #number " - 1b)@ha\n"                       \
            "    addi 11, 11, (dispatch_table + 8 * " #number " - 1b)@l\n"                         \
            "    ld 12, 0(11)\n"                                                                   \
            "    mtctr 12\n"                                                                       \
            "    bctr\n"                                                                           \
            ".size " #name ", . - " #name "\n"                                                     \
            ".popsection")
#endif

#endif
