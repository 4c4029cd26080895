#include "grader/package/packages.h"

#include "common/ini.h"
#include "grader/package/parcel.h"
#include "grader/toolchain/kit.h"

// The instructor's course file, with these labs and with speed off. Gradescope has its own dates.
static char *course_without_speed(const char *path, const GPtrArray *labs, GError **error) {
    struct ini ini = ini_open_typed(path);
    g_autofree char *names = labs_joined(labs);
    g_key_file_set_integer(ini.keys, "course", "format", 1);
    g_key_file_set_value(ini.keys, "course", "labs", names);
    g_auto(GStrv) sections = g_key_file_get_groups(ini.keys, NULL);
    for (char **section = sections; *section; section++) {
        struct lab *lab = strchr(*section, ' ') ? lab_open(strchr(*section, ' ') + 1, NULL) : NULL;
        if (lab && !strstr(names, lab->name))
            g_key_file_remove_group(ini.keys, *section, NULL);
        else
            g_key_file_set_value(ini.keys, *section, "speed", "off");
        g_key_file_remove_key(ini.keys, *section, "due", NULL);
        g_clear_pointer(&lab, lab_free);
    }
    g_autofree char *text = g_key_file_to_data(ini.keys, NULL, NULL);
    return ini_close(&ini, error) ? g_steal_pointer(&text) : NULL;
}

static void add_sources(struct parcel *parcel, const GPtrArray *labs) {
    static const char *const parts[] = {"LICENSE",        "Makefile",        "common", "grader",
                                        "kernels/probes", "kernels/support", "tools"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        parcel_add_from_kit(parcel, "%s", parts[i]);
    for (const char *const *page = student_pages; *page; page++)
        parcel_add_from_kit(parcel, "docs/%s", *page);
    for (guint i = 0; i < labs->len; i++) {
        const struct lab *lab = labs->pdata[i];
        parcel_add_from_kit(parcel, "labs/%s", lab->name);
        for (size_t t = 0; t < lab->task_count; t++)
            parcel_add_from_kit(parcel, "solutions/%s/%s", lab->name, lab->tasks[t].file);
    }
}

bool package_gradescope(const char *path, const GPtrArray *labs, const char *course_path,
                        GError **error) {
    g_autofree char *course = course_without_speed(course_path, labs, error);
    if (!course)
        return false;
    struct parcel parcel = parcel_new();
    g_autofree char *scripts = kit_path("tools/templates/gradescope");
    parcel_add_copy(&parcel, "", scripts, NULL);
    parcel_add_text(&parcel, "course.ini", course);
    parcel.prefix = "kit/";
    add_sources(&parcel, labs);
    parcel.prefix = "";
    return parcel_finish(&parcel, path, error);
}
