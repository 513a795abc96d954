/* What a call did, in terms that need no mpi.h. The numbers are part of the recording format. */
#ifndef MPITARE_CORE_BASE_OPERATIONS_H
#define MPITARE_CORE_BASE_OPERATIONS_H

enum function_class {
    CLASS_OTHER,
    CLASS_P2P,
    CLASS_WAIT,
    CLASS_COLLECTIVE,
    CLASS_COMM,
    CLASS_RMA,
    CLASS_IO,
    CLASS_COUNT
};

enum action {
    ACTION_LOCAL = 0, /* depends on no other rank; also the *_init calls, and failed calls */
    ACTION_PAUSE = 1, /* MPI_Pcontrol(0): calls up to the next RESUME are missing */
    ACTION_RESUME = 2,

    ACTION_SEND = 10,
    ACTION_SYNCHRONOUS_SEND = 11,
    ACTION_BUFFERED_SEND = 12,
    ACTION_RECEIVE = 13,
    ACTION_PROBE = 14,
    ACTION_MATCHED_PROBE = 15,   /* takes the message; `handle` names it */
    ACTION_MATCHED_RECEIVE = 16, /* has a MESSAGE part */
    ACTION_MESSAGE = 17,         /* part: `handle` is that of the matched probe */

    ACTION_WAIT = 20,       /* a wait or test, with a COMPLETION part for each request it ended */
    ACTION_COMPLETION = 21, /* part: `handle`; peer, tag and bytes mean something for a receive */
    ACTION_FREE_REQUEST = 22,
    ACTION_PEEK_REQUEST = 23, /* saw `handle` complete, or a partition of it, and left it active */
    ACTION_READY_PARTITION = 24,
    ACTION_CANCEL = 25, /* asked for `handle`; its COMPLETION says whether that worked */

    ACTION_ALL_TO_ALL = 30, /* every member needs every other, as in a barrier */
    ACTION_ROOT_TO_ALL = 31,
    ACTION_ALL_TO_ROOT = 32,
    ACTION_PREFIX = 33,     /* a member needs those of lower rank */
    ACTION_NEIGHBOURS = 34, /* a member needs its scope's sources */

    ACTION_PUT = 40,
    ACTION_GET = 41,
    ACTION_ACCUMULATE = 42,
    ACTION_FENCE = 43,
    ACTION_POST = 44,  /* has a MEMBER part for each origin */
    ACTION_START = 45, /* has a MEMBER part for each target */
    ACTION_COMPLETE = 46,
    ACTION_WAIT_EXPOSURE = 47,
    ACTION_LOCK = 48, /* PEER_ANY, here and in the next two, is every target */
    ACTION_UNLOCK = 49,
    ACTION_FLUSH = 50,
    ACTION_MEMBER = 51, /* part: `peer` */

    ACTION_FILE_ACCESS = 60, /* independent; a collective one is ALL_TO_ALL and LOOSE */
};

enum operation_flags {
    OPERATION_SENDS = 1 << 0,       /* `bytes` left this rank: sent, put or written */
    OPERATION_RECEIVES = 1 << 1,    /* `bytes` came to it: received, fetched or read */
    OPERATION_NONBLOCKING = 1 << 2, /* `handle` is a request; started persistent ones are parts */
    OPERATION_FAILED = 1 << 3,      /* the call returned an error, and moved nothing */
    OPERATION_POLL = 1 << 4,        /* a test or non-blocking probe */
    OPERATION_EMPTY = 1 << 5,       /* ... that found nothing; it has no other arguments */
    OPERATION_ANY_SOURCE = 1 << 6,
    OPERATION_ANY_TAG = 1 << 7,
    OPERATION_CANCELLED = 1 << 8,
    OPERATION_SOME = 1 << 9,         /* a wait or test for any or some of its requests */
    OPERATION_PARTITIONED = 1 << 10, /* matches only its like */
    OPERATION_EXCLUSIVE = 1 << 11,
    OPERATION_LOOSE = 1 << 12,     /* a collective that may leave out some of its dependencies */
    OPERATION_UNGAUGED = 1 << 13,  /* the foreign tool never made the real call: no tare is known */
    OPERATION_TRUNCATED = 1 << 14, /* a receive or completion took its message, though too long */
};

/* Other peers are ranks in the scope, and in an inter-communicator ranks of the remote group. */
enum {
    PEER_NONE = -1,
    PEER_ANY = -2,
    PEER_NULL = -3, /* MPI_PROC_NULL: no message and no bytes */
    PEER_ROOT = -4, /* MPI_ROOT */
};

/*
 * A call is one main operation and any number of parts:
 *
 * - MPI_Recv and a successful probe have the true source, tag and size. A non-blocking call is as
 *   it was posted, with its request's handle.
 * - MPI_Sendrecv is the send, and has the receive as a part with the same handle.
 * - MPI_Start is local, and has each request as a part, as its non-blocking call would be. A
 *   collective's tag is then its place, from 1, among the persistent ones of its communicator.
 * - A wait has a COMPLETION for each request that was not null. That belongs to the latest request
 *   with its handle that was made before the wait was entered. There may be none, if the request
 *   was inactive or was made while recording was off.
 * - Making a communicator, window or file is ALL_TO_ALL on the parent, or with no common parent on
 *   the new one. So are MPI_Win_free and collective file calls, on their own scope.
 *
 * A scope's identity is a hash of its parent's, its place among the parent's children and its
 * members, so all members agree on it with no message. One with no common parent is counted among
 * those with its members and its tag, modulo 1,021.
 */

#endif
