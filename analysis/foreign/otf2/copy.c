#include "analysis/foreign/otf2/fields.h"
#include "analysis/foreign/otf2/rewrite.h"

#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* old archives hold old records */

struct copying {
    OTF2_GlobalDefWriter *writer;
    int64_t end_shift_ticks;
};

static OTF2_CallbackCode verdict(OTF2_ErrorCode code)
{
    return code ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

#define DEFINITION(name, count, ...)                                                               \
    static OTF2_CallbackCode copy_##name(void *context PARAMETERS_##count(__VA_ARGS__))            \
    {                                                                                              \
        return verdict(OTF2_GlobalDefWriter_Write##name(                                           \
            ((struct copying *)context)->writer ARGUMENTS_##count));                               \
    }
#include "analysis/foreign/otf2/records.def"
#undef DEFINITION

static OTF2_CallbackCode copy_clock(void *context, uint64_t ticks_per_s, uint64_t offset,
                                    uint64_t length, uint64_t unix_ns)
{
    const struct copying *copying = context;
    if (copying->end_shift_ticks > 0 || length > (uint64_t)-copying->end_shift_ticks)
        length += (uint64_t)copying->end_shift_ticks;
    return verdict(OTF2_GlobalDefWriter_WriteClockProperties(copying->writer, ticks_per_s, offset,
                                                             length, unix_ns));
}

static OTF2_CallbackCode refuse_unknown(void *context)
{
    (void)context;
    return OTF2_CALLBACK_INTERRUPT;
}

static void copy_anchor(OTF2_Reader *reader, OTF2_Archive *copy, const char *note)
{
    char *machine = NULL, *creator = NULL, *description = NULL, *noted = NULL, **names = NULL;
    uint32_t count = 0;
    if (!OTF2_Reader_GetMachineName(reader, &machine) && machine)
        OTF2_Archive_SetMachineName(copy, machine);
    if (!OTF2_Reader_GetCreator(reader, &creator) && creator)
        OTF2_Archive_SetCreator(copy, creator);
    OTF2_Reader_GetDescription(reader, &description);
    const char *old = description ? description : "";
    if (asprintf(&noted, "%s%s%s", old, *old && note ? " " : "", note ? note : "") >= 0) {
        OTF2_Archive_SetDescription(copy, noted);
        free(noted);
    }
    OTF2_Reader_GetPropertyNames(reader, &count, &names);
    for (uint32_t index = 0; index < count; index++) {
        char *value = NULL;
        if (!OTF2_Reader_GetProperty(reader, names[index], &value))
            OTF2_Archive_SetProperty(copy, names[index], value, true);
        free(value);
    }
    if (note)
        OTF2_Archive_SetProperty(copy, ARCHIVE_NET_PROPERTY, note, true);
    free(names);
    free(machine);
    free(creator);
    free(description);
}

int copy_definitions(const struct archive *archive, OTF2_Reader *reader, OTF2_Archive *copy,
                     int64_t end_shift_ticks, const char *note, struct error *error)
{
    copy_anchor(reader, copy, note);
    /* The events were written with their mappings and clock offsets applied. */
    for (size_t index = 0; index < archive->location_count; index++)
        archive_write_no_definitions(copy, archive->locations[index].ref);
    struct copying copying = {OTF2_Archive_GetGlobalDefWriter(copy), end_shift_ticks};
    OTF2_GlobalDefReader *global = OTF2_Reader_GetGlobalDefReader(reader);
    OTF2_GlobalDefReaderCallbacks *callbacks =
        global && copying.writer ? OTF2_GlobalDefReaderCallbacks_New() : NULL;
    if (!callbacks)
        return archive_fail(error, "cannot copy the definitions");
#define DEFINITION(name, ...)                                                                      \
    OTF2_GlobalDefReaderCallbacks_Set##name##Callback(callbacks, copy_##name);
#include "analysis/foreign/otf2/records.def"
#undef DEFINITION
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, copy_clock);
    OTF2_GlobalDefReaderCallbacks_SetUnknownCallback(callbacks, refuse_unknown);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, global, callbacks, &copying);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count;
    if (!OTF2_Reader_ReadAllGlobalDefinitions(reader, global, &count))
        return 0;
    return archive_has_failed()
               ? archive_fail(error, "cannot copy the definitions")
               : error_set(error,
                           "a definition is newer than this OTF2 library, and would be lost");
}
