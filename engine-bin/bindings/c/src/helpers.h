/* A pose that keeps the entity's height, and one that sets it. */

static inline ng_pose ng_xy(float x, float y) {
    ng_pose pose = {x, y, 0, 0, false, false};
    return pose;
}

static inline ng_pose ng_xyz(float x, float y, float z) {
    ng_pose pose = {x, y, z, 0, true, false};
    return pose;
}

/* The same place, with a facing in degrees. */

static inline ng_pose ng_facing(ng_pose pose, float degrees) {
    pose.facing = degrees;
    pose.has_facing = true;
    return pose;
}

/* Settings by key. The key and any word or list are not copied until the setting is used. */

static inline ng_setting ng_number(const char *key, double number) {
    ng_setting setting = {key, NG_SORT_NUMBER, number, 0, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_whole(const char *key, uint64_t whole) {
    ng_setting setting = {key, NG_SORT_WHOLE, 0, whole, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_flag(const char *key, bool on) {
    ng_setting setting = {key, NG_SORT_FLAG, 0, on ? 1U : 0U, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_word(const char *key, const char *word) {
    ng_setting setting = {key, NG_SORT_WORD, 0, 0, word, NULL, 0};
    return setting;
}

static inline ng_setting ng_list(const char *key, const float *list, size_t count) {
    ng_setting setting = {key, NG_SORT_LIST, 0, 0, NULL, list, count};
    return setting;
}

static inline ng_setting ng_unset(const char *key) {
    ng_setting setting = {key, NG_SORT_UNSET, 0, 0, NULL, NULL, 0};
    return setting;
}

static inline ng_setting ng_places(const char *key, const ng_point3 *places, size_t count) {
    ng_setting setting = {key, NG_SORT_PLACES, 0, 0, NULL, (const float *)places, 3 * count};
    return setting;
}

/* For a map; or for an engine, once for each ground that its saves may name. */

static inline ng_setting ng_on_ground(const ng_ground *ground) {
    ng_setting setting = {"ground", NG_SORT_GROUND, 0, (uintptr_t)ground, NULL, NULL, 0};
    return setting;
}
