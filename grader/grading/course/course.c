#include "grader/grading/course/course.h"

#include "common/ini.h"
#include "common/text.h"
#include "grader/grading/course/dates.h"
#include "grader/grading/result/samples.h"
#include "grader/grading/result/score.h"
#include "grader/toolchain/kit.h"
#include "grader/toolchain/outside_labs.h"

enum { FORMAT = 1 };
static const char lab_prefix[] = "lab ";
static const char *const speed_words[] = {
    [SPEED_REQUIRED] = "required", [SPEED_BONUS] = "bonus", [SPEED_OFF] = "off", NULL};
static const char *const library_words[] = {[false] = "forbidden", [true] = "allowed", NULL};

// The keys that both [course] and [lab NAME] accept.
#define SHARED_KEYS                                                                                \
    "speed", "bonus", "tolerance", "libraries", "written", "due", "grace", "late_penalty"

static char *optional_text(struct ini *ini, const char *key) {
    g_autofree char *text = ini_has(ini, key) ? ini_text(ini, key) : NULL;
    return text && *text ? g_steal_pointer(&text) : NULL;
}

// Returns the index of the key's value in `words`. `choices` lists the words for the error message.
static int read_word(struct ini *ini, const char *key, const char *const *words,
                     const char *choices, int absent) {
    g_autofree char *text = optional_text(ini, key);
    for (int i = 0; text && words[i]; i++)
        if (g_ascii_strcasecmp(text, words[i]) == 0)
            return i;
    if (text)
        ini_reject(ini, "`%s` is %s, not \"%s\"", key, choices, text);
    return absent;
}

// Reads a number that may also be written as "10%", where `whole` is what 100% stands for.
static double read_share(struct ini *ini, const char *key, double whole, double most,
                         double absent) {
    g_autofree char *text = optional_text(ini, key);
    g_auto(GStrv) parts =
        g_regex_split_simple(" *%( *(per |a |/ *)day)?$", text ? text : "", G_REGEX_RAW, 0);
    double percent = 0;
    if (g_strv_length(parts) > 1 && text_to_number(&percent, parts[0]) && percent >= 0 &&
        percent * whole / 100 <= most)
        return percent * whole / 100;
    return ini_number_or(ini, key, 0, most, absent);
}

// Reads `due`, or uses `absent`, and returns a new reference. A time with no zone gets `absent`'s.
static GDateTime *read_due(struct ini *ini, GDateTime *absent) {
    g_autofree char *text = optional_text(ini, "due");
    if (!text)
        return absent ? g_date_time_ref(absent) : NULL;
    g_autoptr(GError) why_not = NULL;
    GDateTime *due = date_from_text(text, absent, &why_not);
    if (!due)
        ini_reject(ini, "`due` %s", why_not->message);
    return due;
}

static gint64 read_grace(struct ini *ini, gint64 absent_s) {
    g_autofree char *text = optional_text(ini, "grace");
    if (!text)
        return absent_s;
    gint64 grace_s = 0;
    if (strcmp(text, "0") != 0 && (!g_ascii_isdigit(*text) || !duration_from_text(&grace_s, text)))
        ini_reject(ini, "`grace` is a duration such as 15 minutes, 2 hours or 1 day, not \"%s\"",
                   text);
    return grace_s;
}

// Returns `terms` with the current section's settings applied. The caller reads `due`.
static struct terms read_terms(struct ini *ini, struct terms terms) {
    terms.speed = read_word(ini, "speed", speed_words, "required, bonus or off", terms.speed);
    terms.allows_libraries =
        read_word(ini, "libraries", library_words, "allowed or forbidden", terms.allows_libraries);
    terms.bonus_percent = read_share(ini, "bonus", 100, 100, terms.bonus_percent);
    terms.weight = ini_number_or(ini, "weight", 0.01, 100, terms.weight);
    terms.tolerance = read_share(ini, "tolerance", 1, 0.9, terms.tolerance);
    terms.floor_ratio = read_share(ini, "floor", 1, 0.99, terms.floor_ratio);
    terms.written_points = ini_number_or(ini, "written", 0, 10000, terms.written_points);
    terms.grace_s = read_grace(ini, terms.grace_s);
    terms.late_percent = read_share(ini, "late_penalty", 100, 100, terms.late_percent);
    return terms;
}

static void terms_free(struct terms *terms) {
    g_clear_pointer(&terms->due, g_date_time_unref);
    g_free(terms);
}

// Applies the weight and the speed rule to a rubric's points. Unless speed is required, the correct
// and efficient points are scaled up to make the full total.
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

// Returns a table from each lab's full name to the name of its [lab NAME] section.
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
        ini_allow_only(ini, (const char *[]){"weight", "floor", SHARED_KEYS, NULL});
        if (!g_hash_table_insert(found, g_strdup(lab->name), g_strdup(*section)))
            ini_reject(ini, "%s has a section already", lab->name);
        lab_free(lab);
    }
    ini->section = "course";
    return found;
}

// Reads a seed, which is a number or a phrase to hash. A phrase is easier to keep secret.
static uint64_t seed_from_text(const char *text) {
    guint64 number = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &number, NULL))
        return number;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    hash[15] = '\0';
    return g_ascii_strtoull(hash, NULL, 16);
}

static struct card marking_card_named(const char *name) {
    struct card card, usual;
    const bool is_other = name && kit_listed_card(&card, name, NULL) &&
                          kit_card(&usual, NULL, NULL) && card.capability >= OLDEST_CAPABILITY &&
                          strcmp(card.name, usual.name) != 0;
    return is_other ? card : (struct card){0};
}

static void read_course_section(struct course *course, struct ini *ini) {
    ini->section = "course";
    if (ini_number_or(ini, "format", 1, G_MAXINT, FORMAT) > FORMAT)
        ini_reject(ini, "the format is that of a newer peaklab than this one");
    ini_allow_only(ini, (const char *[]){"format", "labs", "labs_folder", "card", "seed", "column",
                                         SHARED_KEYS, NULL});
    course->card = optional_text(ini, "card");
    course->marking_card = marking_card_named(course->card);
    course->column = optional_text(ini, "column");
    course->due = read_due(ini, NULL);
    g_autofree char *seed = optional_text(ini, "seed");
    course->has_seed = seed != NULL;
    course->seed = seed ? seed_from_text(seed) : 0;
}

// Opens the labs that `lists` names. Each string may name several labs.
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

// Chooses the folder of outside labs, if the file names one. Its path starts at the file's folder.
static void read_labs_folder(struct ini *ini) {
    ini->section = "course";
    g_autofree char *typed = optional_text(ini, "labs_folder");
    if (!typed)
        return;
    g_autofree char *beside = g_path_get_dirname(ini->path);
    const bool is_in_home = g_str_has_prefix(typed, "~/");
    g_autofree char *folder = g_path_is_absolute(typed)
                                  ? g_strdup(typed)
                                  : g_build_filename(is_in_home ? g_get_home_dir() : beside,
                                                     is_in_home ? typed + 2 : typed, NULL);
    outside_labs_choose(folder, text_keep_format("`labs_folder` in %s", ini->path));
}

void course_choose_labs_folder(const char *path) {
    struct ini ini = ini_open_typed(path);
    read_labs_folder(&ini);
    ini_close(&ini, NULL);
}

static void read_course(struct course *course, struct ini *ini, const char *const *labs) {
    read_labs_folder(ini);
    g_autoptr(GHashTable) sections = find_lab_sections(ini);
    read_course_section(course, ini);
    const struct terms common =
        read_terms(ini, (struct terms){SPEED_REQUIRED, .bonus_percent = 10, .weight = 1,
                                       .tolerance = -1, .floor_ratio = -1});
    g_autofree char *listed = optional_text(ini, "labs");
    if (!ini->error)
        course->labs = open_labs(*labs ? labs : (const char *[]){listed, NULL}, &ini->error);
    for (guint i = 0; course->labs && i < course->labs->len; i++) {
        struct lab *lab = course->labs->pdata[i];
        const char *section = g_hash_table_lookup(sections, lab->name);
        ini->section = section ? section : "course";
        struct terms terms = read_terms(ini, common);
        terms.due = read_due(ini, course->due);
        apply_terms(lab, ini, terms);
        g_hash_table_insert(course->terms, lab, g_memdup2(&terms, sizeof terms));
    }
}

struct course *course_open(const char *path, const char *const *labs, GError **error) {
    g_autoptr(course_t) course = g_new0(struct course, 1);
    course->terms = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)terms_free);
    struct ini ini = ini_open_typed(path);
    read_course(course, &ini, labs);
    return ini_close(&ini, error) ? g_steal_pointer(&course) : NULL;
}

void course_free(struct course *course) {
    g_clear_pointer(&course->labs, g_ptr_array_unref);
    g_hash_table_unref(course->terms);
    g_clear_pointer(&course->due, g_date_time_unref);
    g_free(course->card);
    g_free(course->column);
    g_free(course);
}

struct terms *course_terms(const struct course *course, const struct lab *lab) {
    return g_hash_table_lookup(course->terms, lab);
}

static char *describe_deadline(const struct terms *terms) {
    if (!terms->due)
        return g_strdup("");
    g_autofree char *due = date_as_text(terms->due);
    if (terms->grace_s == 0)
        return g_steal_pointer(&due);
    return g_strdup_printf("%s plus %g minutes of grace", due, (double)terms->grace_s / MINUTE_S);
}

char *course_deadlines(const struct course *course) {
    g_autofree char *first = describe_deadline(course_terms(course, course->labs->pdata[0]));
    g_autoptr(GString) each = g_string_new("");
    bool are_alike = true;
    for (guint i = 0; i < course->labs->len; i++) {
        const struct lab *lab = course->labs->pdata[i];
        g_autofree char *deadline = describe_deadline(course_terms(course, lab));
        are_alike &= strcmp(deadline, first) == 0;
        if (*deadline)
            text_add_item(each, ", ", "%s for %s", deadline, lab->name);
    }
    return g_strdup(are_alike ? first : each->str);
}

void course_turn_speed_off(struct course *course) {
    for (guint i = 0; i < course->labs->len; i++) {
        struct lab *lab = course->labs->pdata[i];
        for (size_t t = 0; t < lab->task_count; t++) {
            if (course_terms(course, lab)->speed == SPEED_BONUS)
                lab->tasks[t].rubric.fast_points = 0;
            share_points(&lab->tasks[t].rubric, (struct terms){SPEED_OFF, .weight = 1});
        }
        course_terms(course, lab)->speed = SPEED_OFF;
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

const struct lab *course_lab_named(const struct course *course, const char *name) {
    for (guint i = 0; i < course->labs->len; i++)
        if (strcmp(((const struct lab *)course->labs->pdata[i])->name, name) == 0)
            return course->labs->pdata[i];
    return NULL;
}

void course_score(struct task_result *result, const struct course *course,
                  const struct task *task) {
    const enum speed_rule rule = course_terms(course, task->lab)->speed;
    result->rubric = task->rubric;
    if (course->allows_libraries || course_terms(course, task->lab)->allows_libraries)
        findings_drop(&result->findings, FINDING_LIBRARY_CALL);
    if (rule == SPEED_OFF)
        result->speed.state = SPEED_NOT_TAKEN;
    explain_speed_again(result);
    if (rule != SPEED_REQUIRED && result->speed.state == SPEED_CARD_CANNOT)
        result->rubric.fast_points = 0; // the other parts already add up to the full total
    result->score = score_of(result);
    if (rule == SPEED_BONUS)
        result->score.total.most -= result->score.fast.most;
}
