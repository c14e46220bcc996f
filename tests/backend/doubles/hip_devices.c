// The double of the HIP runtime: what it says of its devices.
//
//   DOUBLE_DEVICES   "gcnArchName/multiprocessors/name" for each card, joined by ';'
//   DOUBLE_VERSION   what hipRuntimeGetVersion gives
//   DOUBLE_FAILS     a function that fails
#include "device.h"

#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CARDS = 8 };

typedef struct {
    char arch[64], name[64];
    int processors, slot;
} Card;

static Card cards[MOST_CARDS];
static int card_count;

const char *device_setting(const char *name, const char *fallback) {
    const char *value = getenv(name);
    return value ? value : fallback;
}

bool device_fails(const char *function) {
    return strcmp(device_setting("DOUBLE_FAILS", ""), function) == 0;
}

static int kept_error;

int device_keep_error(int status) {
    return kept_error = status;
}

hipError_t hipGetLastError(void) {
    int status = kept_error;
    kept_error = hipSuccess;
    return status;
}

#define OUTCOME                                                                                    \
    (device_fails(__func__) ? (hipError_t)device_keep_error(hipErrorUnknown) : hipSuccess)
#define OUTCOME_FOR(ordinal) ((ordinal) < card_count ? OUTCOME : hipErrorInvalidDevice)

static void read_cards(void) {
    char *list = strdup(device_setting("DOUBLE_DEVICES", "gfx942:sramecc+:xnack-/304/MI300X"));
    card_count = 0;
    for (char *rest = list; rest && card_count < MOST_CARDS; card_count++) {
        char *fields = strsep(&rest, ";");
        Card *card = &cards[card_count];
        snprintf(card->arch, sizeof card->arch, "%s", strsep(&fields, "/"));
        card->processors = (int)strtol(strsep(&fields, "/"), NULL, 10);
        snprintf(card->name, sizeof card->name, "%s", fields);
        card->slot = card_count;
    }
    free(list);
}

// The list ends at the first number that is no card's.
static void keep_visible(const char *list) {
    Card kept[MOST_CARDS];
    int count = 0;
    for (char *end = NULL; *list && count < MOST_CARDS; list = end + (*end == ',')) {
        long ordinal = strtol(list, &end, 10);
        if (end == list || ordinal < 0 || ordinal >= card_count)
            break;
        kept[count++] = cards[ordinal];
    }
    memcpy(cards, kept, (size_t)count * sizeof(Card));
    card_count = count;
}

hipError_t hipInit(unsigned flags) {
    (void)flags;
    read_cards();
    const char *hip = device_setting("HIP_VISIBLE_DEVICES", "");
    const char *filters[] = {device_setting("ROCR_VISIBLE_DEVICES", ""),
                             *hip ? hip : device_setting("CUDA_VISIBLE_DEVICES", "")};
    for (int i = 0; i < 2; i++)
        if (*filters[i])
            keep_visible(filters[i]);
    char node[4096];
    snprintf(node, sizeof node, "%s/dev/kfd", device_setting("GFXTUNE_SYSROOT", "."));
    return card_count && access(node, R_OK | W_OK) == 0 ? OUTCOME : hipErrorNoDevice;
}

const char *hipGetErrorString(hipError_t status) {
    return status == hipErrorNoDevice ? "no ROCm-capable device is detected" : "the double failed";
}

hipError_t hipRuntimeGetVersion(int *version) {
    const char *given = getenv("DOUBLE_VERSION");
    *version = given ? (int)strtol(given, NULL, 10) : HIP_VERSION;
    return OUTCOME;
}

hipError_t hipDriverGetVersion(int *version) {
    *version = HIP_VERSION;
    return OUTCOME;
}

hipError_t hipGetDeviceCount(int *count) {
    *count = card_count;
    return OUTCOME;
}

hipError_t hipSetDevice(int ordinal) {
    return OUTCOME_FOR(ordinal);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int ordinal) {
    memset(properties, 0, sizeof *properties);
    memcpy(properties->gcnArchName, cards[ordinal].arch, sizeof cards[ordinal].arch);
    return OUTCOME_FOR(ordinal);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t ordinal) {
    snprintf(name, (size_t)size, "%s", cards[ordinal].name);
    return OUTCOME_FOR(ordinal);
}

hipError_t hipDeviceGetPCIBusId(char *id, int size, int ordinal) {
    snprintf(id, (size_t)size, "0000:%02X:00.0", 0xA0 + cards[ordinal].slot);
    return OUTCOME_FOR(ordinal);
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t ordinal) {
    *bytes = (size_t)192 << 30;
    return OUTCOME_FOR(ordinal);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int ordinal) {
    if (attribute == hipDeviceAttributeMultiprocessorCount)
        *value = cards[ordinal].processors;
    else if (attribute == hipDeviceAttributeWarpSize)
        *value = strncmp(cards[ordinal].arch, "gfx9", 4) == 0 ? 64 : 32;
    else if (attribute == hipDeviceAttributeL2CacheSize)
        *value = 4 << 20;
    else if (attribute == hipDeviceAttributeMaxSharedMemoryPerBlock)
        *value = 64 << 10;
    else
        return hipErrorInvalidValue;
    return OUTCOME_FOR(ordinal);
}
