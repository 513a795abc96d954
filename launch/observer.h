/* How a series of launches tells its caller what happens, as it happens. */
#ifndef MPITARE_LAUNCH_OBSERVER_H
#define MPITARE_LAUNCH_OBSERVER_H

/* How such a series ends. Unless it is done, the observer has been told why. */
enum launch_status {
    LAUNCH_DONE,
    LAUNCH_REFUSED, /* for its input, or a file that cannot be written */
    LAUNCH_FAILED,
};

enum notice {
    NOTICE_FAILURE,
    NOTICE_WARNING,
    NOTICE_DETAIL, /* more about the last failure */
    NOTICE_RESULT, /* a line of what the caller asked for */
};

struct observer {
    void (*progress)(void *context, double done, const char *label); /* `done` is 0 to 1 */
    void (*notice)(void *context, enum notice kind, const char *text);
    void *context;
};

void observer_tell(const struct observer *observer, enum notice kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Tells of a failure, and is `status`. */
#define observer_fail(observer, status, ...)                                                       \
    (observer_tell(observer, NOTICE_FAILURE, __VA_ARGS__), (status))

#endif
