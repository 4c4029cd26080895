#include "grader/class/course.h"

#include "common/failure.h"
#include "common/ini.h"
#include "grader/grading/samples.h"
#include "grader/grading/score.h"

enum { FORMAT = 1 };
static const char lab_prefix[] = "lab ";
static const char *const speed_words[] = {
    [SPEED_REQUIRED] = "required", [SPEED_BONUS] = "bonus", [SPEED_OFF] = "off"};

// What [course] sets for every lab, and [lab NAME] for one.
struct terms {
    enum speed_rule speed;
    double bonus_percent, weight;
    double tolerance, floor_ratio; // negative: as lab.ini has it
};

bool time_from_text(gint64 *out_s, const char *text) {
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(\\d{4}-\\d\\d-\\d\\d)[ T](\\d\\d:\\d\\d)(:[\\d.]+)? *(Z|[-+][\\d:]+)?$", text,
        G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 4)
        return false;
    g_autofree char *iso =
        g_strconcat(parts[1], "T", parts[2], *parts[3] ? parts[3] : ":59", parts[4], NULL);
    g_autoptr(GTimeZone) local = g_time_zone_new_local();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso, local);
    *out_s = time ? g_date_time_to_unix(time) : 0;
    return time != NULL;
}

static char *optional_text(struct ini *ini, const char *key) {
    g_autofree char *text = ini_has(ini, key) ? ini_text(ini, key) : NULL;
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static struct terms read_terms(struct ini *ini, struct terms terms) {
    g_autofree char *speed = optional_text(ini, "speed");
    if (speed) {
        terms.speed = SPEED_REQUIRED;
        while (terms.speed < SPEED_OFF && g_ascii_strcasecmp(speed, speed_words[terms.speed]) != 0)
            terms.speed++;
        if (g_ascii_strcasecmp(speed, speed_words[terms.speed]) != 0)
            ini_reject(ini, "`speed` is required, bonus or off, not \"%s\"", speed);
    }
    terms.bonus_percent = ini_number_or(ini, "bonus", 0, 100, terms.bonus_percent);
    terms.weight = ini_number_or(ini, "weight", 0.01, 100, terms.weight);
    terms.tolerance = ini_number_or(ini, "tolerance", 0, 0.9, terms.tolerance);
    terms.floor_ratio = ini_number_or(ini, "floor", 0, 0.99, terms.floor_ratio);
    return terms;
}

// Unless speed is required, the other parts are scaled up to the whole.
static void share_points(struct rubric *rubric, struct terms terms) {
    const double others = rubric->correct_points + rubric->efficient_points;
    const double whole = terms.weight * (others + rubric->fast_points);
    const bool is_scaled = terms.speed != SPEED_REQUIRED && rubric->fast_points > 0 && others > 0;
    rubric->correct_points *= is_scaled ? whole / others : terms.weight;
    rubric->efficient_points *= is_scaled ? whole / others : terms.weight;
    if (terms.speed == SPEED_REQUIRED)
        rubric->fast_points *= terms.weight;
    else
        rubric->fast_points =
            is_scaled && terms.speed == SPEED_BONUS ? whole * terms.bonus_percent / 100 : 0;
}

static void apply_terms(struct lab *lab, struct ini *ini, struct terms terms) {
    for (struct task *task = lab->tasks; task < lab->tasks + lab->task_count; task++) {
        struct rubric *rubric = &task->rubric;
        if (rubric->fast_points > 0) {
            rubric->tolerance = terms.tolerance < 0 ? rubric->tolerance : terms.tolerance;
            rubric->floor_ratio = terms.floor_ratio < 0 ? rubric->floor_ratio : terms.floor_ratio;
        }
        if (rubric->floor_ratio > 0.995 - rubric->tolerance)
            ini_reject(ini,
                       "full speed points for %s would start at %g, which is not above its floor "
                       "of %g. Lower `tolerance`, or `floor` in a section [lab %s]",
                       task->name, 1 - rubric->tolerance, rubric->floor_ratio, lab->name);
        share_points(rubric, terms);
    }
}

// The name of each [lab NAME] section, by the full name of its lab.
static GHashTable *find_lab_sections(struct ini *ini) {
    GHashTable *found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) sections = g_key_file_get_groups(ini->keys, NULL);
    for (char **section = sections; *section; section++) {
        ini->section = *section;
        if (strcmp(*section, "course") == 0)
            continue;
        g_autoptr(GError) why_not = NULL;
        struct lab *lab = g_str_has_prefix(*section, lab_prefix)
                              ? lab_open(*section + strlen(lab_prefix), &why_not)
                              : NULL;
        if (!lab) {
            ini_reject(ini, "%s",
                       why_not ? why_not->message
                               : "the section is neither [course] nor [lab NAME]");
            continue;
        }
        ini_allow_only(ini,
                       (const char *[]){"weight", "speed", "bonus", "tolerance", "floor", NULL});
        if (!g_hash_table_insert(found, g_strdup(lab->name), g_strdup(*section)))
            ini_reject(ini, "%s has a section already", lab->name);
        lab_free(lab);
    }
    ini->section = "course";
    return found;
}

// A phrase is easier than a number to keep secret, and serves as well.
static uint64_t seed_from_text(const char *text) {
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &number, NULL))
        return number;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    hash[15] = '\0';
    return g_ascii_strtoull(hash, NULL, 16);
}

static void read_course_section(struct course *course, struct ini *ini) {
    ini->section = "course";
    if (ini_number_or(ini, "format", 1, G_MAXINT, FORMAT) > FORMAT)
        ini_reject(ini, "the format is that of a newer peaklab than this one");
    ini_allow_only(ini, (const char *[]){"format", "labs", "speed", "bonus", "tolerance", "card",
                                         "seed", "due", "late_penalty", "column", NULL});
    course->card = optional_text(ini, "card");
    course->column = optional_text(ini, "column");
    course->late_percent = ini_number_or(ini, "late_penalty", 0, 100, 0);
    g_autofree char *seed = optional_text(ini, "seed"), *due = optional_text(ini, "due");
    course->has_seed = seed != NULL;
    course->seed = seed ? seed_from_text(seed) : 0;
    if (due && !time_from_text(&course->due_s, due))
        ini_reject(ini, "`due` is a time such as 2026-03-01 23:59 -05:00, not \"%s\"", due);
}

// Each of `lists` may name several labs.
static GPtrArray *open_labs(const char *const *lists, GError **error) {
    g_autofree char *joined = g_strjoinv(",", (char **)lists);
    g_auto(GStrv) words = g_strsplit_set(joined, ",; \t", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (char **word = words; *word; word++)
        if (**word)
            g_strv_builder_add(builder, *word);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return *names ? labs_open((const char *const *)names, error) : g_ptr_array_new();
}

static void read_course(struct course *course, struct ini *ini, const char *const *labs) {
    g_autoptr(GHashTable) sections = find_lab_sections(ini);
    read_course_section(course, ini);
    const struct terms common = read_terms(ini, (struct terms){SPEED_REQUIRED, 10, 1, -1, -1});
    g_autofree char *listed = optional_text(ini, "labs");
    if (!ini->error)
        course->labs = open_labs(*labs ? labs : (const char *[]){listed, NULL}, &ini->error);
    for (guint i = 0; course->labs && i < course->labs->len; i++) {
        struct lab *lab = course->labs->pdata[i];
        const char *section = g_hash_table_lookup(sections, lab->name);
        ini->section = section ? section : "course";
        const struct terms terms = read_terms(ini, common);
        apply_terms(lab, ini, terms);
        g_hash_table_insert(course->speed_rules, lab, GINT_TO_POINTER(terms.speed));
    }
}

struct course *course_open(const char *path, const char *const *labs, GError **error) {
    g_autoptr(course_t) course = g_new0(struct course, 1);
    course->speed_rules = g_hash_table_new(NULL, NULL);
    struct ini ini = ini_open_typed(path);
    read_course(course, &ini, labs);
    return ini_close(&ini, error) ? g_steal_pointer(&course) : NULL;
}

void course_free(struct course *course) {
    g_clear_pointer(&course->labs, g_ptr_array_unref);
    g_hash_table_unref(course->speed_rules);
    g_free(course->card);
    g_free(course->column);
    g_free(course);
}

enum speed_rule course_speed_rule(const struct course *course, const struct lab *lab) {
    return GPOINTER_TO_INT(g_hash_table_lookup(course->speed_rules, lab));
}

void course_turn_speed_off(struct course *course) {
    for (guint i = 0; i < course->labs->len; i++) {
        struct lab *lab = course->labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++) {
            if (course_speed_rule(course, lab) == SPEED_BONUS)
                lab->tasks[t].rubric.fast_points = 0;
            share_points(&lab->tasks[t].rubric, (struct terms){SPEED_OFF, .weight = 1});
        }
        g_hash_table_insert(course->speed_rules, lab, GINT_TO_POINTER(SPEED_OFF));
    }
}

bool course_wants_speed(const struct course *course) {
    for (guint i = 0; i < course->labs->len; i++) {
        const struct lab *lab = course->labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++)
            if (lab->tasks[t].rubric.fast_points > 0)
                return true;
    }
    return false;
}

size_t course_task_count(const struct course *course) {
    size_t count = 0;
    for (guint i = 0; i < course->labs->len; i++)
        count += ((const struct lab *)course->labs->pdata[i])->task_count;
    return count;
}

void course_score(struct task_result *result, const struct course *course,
                  const struct task *task) {
    const enum speed_rule rule = course_speed_rule(course, task->lab);
    result->rubric = task->rubric;
    if (rule == SPEED_OFF)
        result->speed.state = SPEED_NOT_TAKEN;
    explain_speed_again(result);
    if (rule != SPEED_REQUIRED && result->speed.state == SPEED_CARD_CANNOT)
        result->rubric.fast_points = 0; // the other parts make up the whole already
    result->score = score_of(result);
    if (rule == SPEED_BONUS)
        result->score.total.most -= result->score.fast.most;
}
