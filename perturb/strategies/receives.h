/* The receives of intercept.c, included once for each width of COUNT, with FORM naming it. */

static int FORM(Recv_caught)(void *buffer, COUNT count, MPI_Datatype type, int source, int tag,
                             MPI_Comm comm, MPI_Status *status)
{
    if (!is_wildcard(source, FORM(FUNCTION_Recv)))
        return CALL(Recv)(buffer, count, type, source, tag, comm, status);
    MPI_Status own;
    status = status_or(status, &own);
    source = await_source(FORM(FUNCTION_Recv), tag, comm);
    return note_match(CALL(Recv)(buffer, count, type, source, tag, comm, status), status);
}

static int FORM(Irecv_caught)(void *buffer, COUNT count, MPI_Datatype type, int source, int tag,
                              MPI_Comm comm, MPI_Request *request)
{
    if (!is_wildcard(source, FORM(FUNCTION_Irecv)))
        return CALL(Irecv)(buffer, count, type, source, tag, comm, request);
    struct receive asked = {buffer, count, type, source, tag, comm}, posted = asked;
    bool is_forced = replay_aim(FORM(FUNCTION_Irecv), &posted);
    int code = CALL(Irecv)(buffer, count, type, posted.source, tag, posted.comm, request);
    if (code == MPI_SUCCESS) {
        order_note_flags(OUTCOMES_NONBLOCKING);
        asked.source = posted.source;
        pending_add(*request, wildcards_posted++, is_forced ? &asked : NULL);
    }
    return code;
}

static int FORM(Sendrecv_caught)(const void *out, COUNT out_count, MPI_Datatype out_type,
                                 int destination, int out_tag, void *buffer, COUNT count,
                                 MPI_Datatype type, int source, int tag, MPI_Comm comm,
                                 MPI_Status *status)
{
    MPI_Status own;
    MPI_Request request;
    bool has_outcome = is_wildcard(source, FORM(FUNCTION_Sendrecv));
    /* The awaited message may depend on the one that is sent, so replay takes the two apart. */
    if (has_outcome && replay_is_on) {
        int code = FORM(Irecv_caught)(buffer, count, type, source, tag, comm, &request);
        if (code != MPI_SUCCESS)
            return code;
        code = CALL(Send)(out, out_count, out_type, destination, out_tag, comm);
        return code == MPI_SUCCESS ? intercept_wait(FORM(FUNCTION_Sendrecv), &request, status)
                                   : code;
    }
    if (has_outcome) {
        order_note_flags(OUTCOMES_NONBLOCKING);
        status = status_or(status, &own);
    }
    int code = CALL(Sendrecv)(out, out_count, out_type, destination, out_tag, buffer, count, type,
                              source, tag, comm, status);
    return has_outcome ? note_match(code, status) : code;
}

static int FORM(Sendrecv_replace_caught)(void *buffer, COUNT count, MPI_Datatype type,
                                         int destination, int out_tag, int source, int tag,
                                         MPI_Comm comm, MPI_Status *status)
{
    note_unsteerable(source, FORM(FUNCTION_Sendrecv_replace));
    return CALL(Sendrecv_replace)(buffer, count, type, destination, out_tag, source, tag, comm,
                                  status);
}

static int FORM(Recv_init_caught)(void *buffer, COUNT count, MPI_Datatype type, int source, int tag,
                                  MPI_Comm comm, MPI_Request *request)
{
    note_unsteerable(source, FORM(FUNCTION_Recv_init));
    return CALL(Recv_init)(buffer, count, type, source, tag, comm, request);
}

#if MPI_VERSION >= 4
static int FORM(Isendrecv_caught)(const void *out, COUNT out_count, MPI_Datatype out_type,
                                  int destination, int out_tag, void *buffer, COUNT count,
                                  MPI_Datatype type, int source, int tag, MPI_Comm comm,
                                  MPI_Request *request)
{
    note_unsteerable(source, FORM(FUNCTION_Isendrecv));
    return CALL(Isendrecv)(out, out_count, out_type, destination, out_tag, buffer, count, type,
                           source, tag, comm, request);
}

static int FORM(Isendrecv_replace_caught)(void *buffer, COUNT count, MPI_Datatype type,
                                          int destination, int out_tag, int source, int tag,
                                          MPI_Comm comm, MPI_Request *request)
{
    note_unsteerable(source, FORM(FUNCTION_Isendrecv_replace));
    return CALL(Isendrecv_replace)(buffer, count, type, destination, out_tag, source, tag, comm,
                                   request);
}
#endif

static void FORM(install_receives)(void)
{
    CATCH(Recv);
    CATCH(Irecv);
    CATCH(Sendrecv);
    CATCH(Sendrecv_replace);
    CATCH(Recv_init);
#if MPI_VERSION >= 4
    CATCH(Isendrecv);
    CATCH(Isendrecv_replace);
#endif
}

#undef COUNT
#undef FORM
#undef CALL
#undef CATCH
