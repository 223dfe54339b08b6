#include "net/server/setting.h"

#define LAST_BIT 63
#define NO_BIRTH UINT64_MAX

static uint64_t bit_of(const fk_setting *setting, uint32_t generation) {
    if (generation > setting->newest_hide) return 0;
    return (uint64_t)1 << fk_min_size(setting->newest_hide - generation, LAST_BIT);
}

static void keep_hide(fk_setting *setting, uint32_t generation) {
    if (!setting->hides) setting->newest_hide = generation;
    if (generation > setting->newest_hide) {
        const size_t shift = fk_min_size(generation - setting->newest_hide, LAST_BIT);
        const uint64_t has_older = setting->hides >> (LAST_BIT - shift) != 0;
        setting->hides = setting->hides << shift | has_older << LAST_BIT;
        setting->newest_hide = generation;
    }
    setting->hides |= bit_of(setting, generation);
}

static bool is_hide(const fk_setting *setting) {
    return setting->generation && setting->priority == 0;
}

float fk_setting_priority(const fk_setting *setting, uint32_t generation, uint64_t birth) {
    if (setting->generation == generation && (setting->birth == birth || is_hide(setting)))
        return setting->priority;
    return setting->hides & bit_of(setting, generation) ? 0 : FK_INHERITED;
}

void fk_setting_make(fk_setting *setting, uint32_t generation, uint64_t birth, float priority) {
    if (is_hide(setting) && (setting->generation != generation || setting->birth != birth))
        keep_hide(setting, setting->generation);
    if (setting->ending == generation) setting->ending = 0;
    setting->birth = birth;
    setting->generation = generation;
    setting->priority = priority;
}

void fk_setting_forget(fk_setting *setting, uint32_t generation) {
    if (setting->generation == generation)
        setting->generation = 0;
    else
        setting->hides &= ~fk_low_bits(bit_of(setting, generation), LAST_BIT);
}

void fk_setting_expire(fk_setting *setting, uint64_t birth) {
    // The generation stays, so that forgetting this entity leaves an earlier one's hide.
    if (setting->birth == birth || setting->priority <= 0) return;
    setting->birth = NO_BIRTH;
    setting->priority = FK_INHERITED;
}
