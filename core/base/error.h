/* Failure as -1 or NULL, with a message in a buffer that the caller owns. */
#ifndef MPITARE_CORE_BASE_ERROR_H
#define MPITARE_CORE_BASE_ERROR_H

struct error {
    char text[2048];
};

void error_format(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void error_append(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts the place in front of a cause that is already there: "place: cause". */
void error_format_place(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static inline int error_result(void)
{
    return -1;
}

/* Both are -1, for `return error_set(...)`. As macros, they let static analysis see that. */
#define error_set(...) (error_format(__VA_ARGS__), error_result())
#define error_prefix(...) (error_format_place(__VA_ARGS__), error_result())

#endif
