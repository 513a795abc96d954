#include "analysis/recording/call_sites.h"

#include "analysis/recording/format.h"

#include <stdlib.h>

void call_site_put(const struct recording *recording, struct parcel *parcel, struct call_site call)
{
    const struct site_info *site = recording_site(recording, call.site);
    recording_put_function(recording, parcel, call.function);
    PARCEL_PUT(parcel, site->depth);
    for (const struct frame *frame = site->frames; frame < site->frames + site->depth; frame++) {
        const struct module_info *module = recording_module(recording, frame->module);
        PARCEL_PUT(parcel, frame->offset);
        parcel_put_text(parcel, module->path);
        PARCEL_PUT(parcel, module->build_id_bytes);
        parcel_put(parcel, module->build_id, module->build_id_bytes);
    }
}

bool call_site_take(struct recording *recording, struct delivery *delivery, struct call_site *call)
{
    struct error unused;
    struct frame frames[STACK_MAX_FRAMES];
    uint64_t depth;
    int failed = recording_take_function(recording, delivery, &call->function, &unused);
    DELIVERY_TAKE(delivery, depth);
    for (struct frame *frame = frames; frame < frames + depth; frame++) {
        DELIVERY_TAKE(delivery, frame->offset);
        struct text path = text_of(delivery_take_text(delivery)), build_id;
        DELIVERY_TAKE(delivery, build_id.length);
        build_id.bytes = delivery->at;
        delivery->at += build_id.length;
        uint32_t module = 0;
        failed |= catalog_module(recording->catalog, path, build_id, &module, &unused);
        frame->module = module;
    }
    return !failed && !catalog_site(recording->catalog, frames, depth, &call->site, &unused);
}

void call_sites_put(struct call_sites *sites, uint32_t worker, struct parcel *parcel,
                    struct call_site call)
{
    struct map_key key = {worker, call.function, call.site};
    PARCEL_PUT(parcel, call);
    if (map_get(&sites->told, key))
        return;
    parcel->out_of_memory |= !map_put(&sites->told, key, sites);
    call_site_put(sites->recording, parcel, call);
}

bool call_sites_take(struct call_sites *sites, uint32_t worker, struct delivery *delivery,
                     struct call_site *call)
{
    DELIVERY_TAKE(delivery, *call);
    struct map_key key = {worker, call->function, call->site};
    struct call_site *own = map_get(&sites->heard, key);
    if (!own && !((own = map_obtain(&sites->heard, key, sizeof *own)) &&
                  call_site_take(sites->recording, delivery, own)))
        return false;
    *call = *own;
    return true;
}

void call_sites_clear(struct call_sites *sites)
{
    map_clear(&sites->told, NULL);
    map_clear(&sites->heard, free);
}
