#include "grader/class/students.h"

#include <math.h>

enum { LONGEST_NAME_BYTES = 200 };

static void student_free(struct student *student) {
    g_ptr_array_unref(student->senders);
    g_ptr_array_unref(student->uploads);
    g_ptr_array_unref(student->adjustments);
    g_ptr_array_unref(student->doubts);
    g_free(student);
}

static struct student *add_student(GPtrArray *students, const struct owner *owner) {
    struct student *student = g_new(struct student, 1);
    *student = (struct student){owner->id,
                                owner->name,
                                owner->email,
                                owner->group,
                                owner->person,
                                .senders = g_ptr_array_new(),
                                .uploads = g_ptr_array_new(),
                                .adjustments = g_ptr_array_new(),
                                .doubts = g_ptr_array_new()};
    g_ptr_array_add(students, student);
    return student;
}

// Returns the student with the owner's row of the gradebook, or else with the owner's id; or NULL.
static struct student *find_same(const GPtrArray *students, const struct owner *owner) {
    struct student *same_id = NULL;
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (owner->person && student->person == owner->person)
            return student;
        if (strcmp(student->id, owner->id) == 0)
            same_id = student;
    }
    return same_id;
}

// Returns whether the owner may be a different person from the student. Without a gradebook to
// check against, two senders with one id must have names that agree.
static bool may_be_another(const struct student *student, const struct owner *owner) {
    if (student->person || owner->person)
        return student->person != owner->person;
    return !owner->is_confirmed && !names_agree(owner->name, student->name);
}

static void give_to_owner(GPtrArray *students, const struct owner *owner, struct sender *sender) {
    struct student *student = find_same(students, owner);
    if (student && may_be_another(student, owner))
        sentences_add(student->doubts,
                      "The downloads have the id %s both for %s and for %s. To say whose work each "
                      "is, give the student's `id` in adjustments.csv, with that name under "
                      "`handin`.",
                      owner->id, student->name, owner->name);
    if (!student)
        student = add_student(students, owner);
    if (owner->doubt)
        sentences_add(student->doubts, "%s", owner->doubt);
    if (g_ptr_array_find(student->senders, sender, NULL))
        return;
    g_ptr_array_add(student->senders, sender);
    g_ptr_array_extend(student->uploads, sender->uploads, NULL, NULL);
}

static bool is_known_as(const struct student *student, const char *id) {
    const struct person *person = student->person;
    return ids_match(student->id, id) || ids_match(student->email, id) ||
           (person && (ids_match(person->id, id) || person_has_other_id(person, id)));
}

struct student *student_named(const GPtrArray *students, const char *id) {
    struct student *like = NULL;
    int like_count = 0;
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (strcmp(student->id, id) == 0)
            return student;
        if (is_known_as(student, id)) {
            like = student;
            like_count++;
        }
    }
    return like_count == 1 ? like : NULL;
}

static bool is_anyone_known_as(const GPtrArray *students, const char *id) {
    for (guint i = 0; i < students->len; i++)
        if (is_known_as(students->pdata[i], id))
            return true;
    return false;
}

// Adds a student who has no upload, if the row gives them points. If there is a gradebook, the
// student must be in it.
static void add_student_for_row(GPtrArray *students, const struct adjustment *row,
                                const struct class_file *file) {
    guint count = 0;
    const struct person *person = gradebook_person(&count, file, row->id);
    const bool gives_points = !isnan(row->points) || !isnan(row->add) || !isnan(row->written);
    const bool is_wanted = person ? gives_points : file->gradebook->len == 0 && !isnan(row->points);
    if (is_wanted && !is_anyone_known_as(students, row->id))
        add_student(students,
                    &(struct owner){person ? person->id : row->id, person ? person->name : "", "",
                                    "", .person = person});
}

static bool has_name(const struct student *student, const char *name) {
    for (guint i = 0; i < student->senders->len; i++)
        if (strcmp(((const struct sender *)student->senders->pdata[i])->name, name) == 0)
            return true;
    return (*student->name && names_agree(name, student->name)) ||
           (student->person && *student->person->name && names_agree(name, student->person->name));
}

// Adds a doubt if the row's name belongs to another student, which shows a mistake in the id. A
// name that matches nobody is accepted, since it may be a nickname.
static void check_name(struct student *student, const GPtrArray *students,
                       const struct adjustment *row) {
    if (!*row->name || has_name(student, row->name) || (!*student->name && !student->person))
        return;
    for (guint i = 0; i < students->len; i++) {
        struct student *other = students->pdata[i];
        if (!has_name(other, row->name))
            continue;
        const char *cause = text_keep_format(
            "A row of %s has the id %s, and the name %s, which fits %s. Correct one.", row->sheet,
            row->id, row->name, other->id);
        sentences_add(student->doubts, "%s", cause);
        sentences_add(other->doubts, "%s", cause);
        student->has_doubtful_row = true;
        return;
    }
}

static void attach_row(struct student *student, const GPtrArray *students,
                       const struct adjustment *row) {
    check_name(student, students, row);
    for (guint i = 0; i < student->adjustments->len; i++) {
        const struct adjustment *other = student->adjustments->pdata[i];
        if (!adjustments_clash(other, row))
            continue;
        student->has_doubtful_row = true;
        sentences_add(student->doubts,
                      "The rows of %s for %s and for %s give one student the same kind of "
                      "figure. Keep one.",
                      row->sheet, other->id, row->id);
    }
    g_ptr_array_add(student->adjustments, (void *)row);
}

static bool names_any_sender(const char *handin, const GPtrArray *senders) {
    for (guint i = 0; i < senders->len; i++)
        if (handin_names(handin, senders->pdata[i]))
            return true;
    return false;
}

static bool has_upload(const GPtrArray *uploads, double number) {
    for (guint i = 0; i < uploads->len; i++)
        if (((const struct upload *)uploads->pdata[i])->number == number)
            return true;
    return false;
}

static bool is_for_a_student(const struct adjustment *row) {
    return !adjustment_is_general(row) &&
           !(*row->handin && g_ascii_strcasecmp(row->id, NOBODY) == 0);
}

// Returns the sender that a row is about, or NULL if the row is simply about the student with its
// id. This lets a row for a group, a repository or an anonymous id reach the students who own it.
static const struct sender *sender_meant(const struct adjustment *row,
                                         const struct student *student,
                                         const struct class_file *file) {
    const GPtrArray *senders = file->senders;
    guint count = 0;
    gradebook_person(&count, file, row->id);
    const bool is_persons_id = student || count > 0;
    for (guint i = 0; i < senders->len && !*row->handin; i++) {
        const struct sender *sender = senders->pdata[i];
        if (strcmp(sender->id, row->id) != 0 ||
            (student && g_ptr_array_find(student->senders, sender, NULL)))
            continue;
        if (!is_persons_id || has_upload(sender->uploads, row->upload) ||
            (*row->name && strcmp(row->name, sender->name) == 0))
            return sender;
    }
    return NULL;
}

static void attach_to_owners(const GPtrArray *students, const struct sender *sender,
                             const struct adjustment *row) {
    for (guint i = 0; i < students->len; i++) {
        struct student *student = students->pdata[i];
        if (g_ptr_array_find(student->senders, sender, NULL))
            attach_row(student, students, row);
    }
}

// Attaches the row to its students, or reports it in `unmatched`. A row, such as an extension, for
// somebody in the gradebook who has handed nothing in yet is skipped without a report.
static void place_row(const GPtrArray *students, GPtrArray *unmatched, const struct adjustment *row,
                      const struct class_file *file) {
    if (*row->handin && !names_any_sender(row->handin, file->senders))
        sentences_add(unmatched, "%s has the `handin` %s, which is in no download.", row->sheet,
                      row->handin);
    if (!is_for_a_student(row))
        return;
    guint count = 0;
    struct student *student = student_named(students, row->id);
    const struct sender *sender = sender_meant(row, student, file);
    if (sender)
        attach_to_owners(students, sender, row);
    else if (student && !isnan(row->upload) && !has_upload(student->uploads, row->upload))
        sentences_add(unmatched, "%s has a row for upload %g, which is not one of %s's.",
                      row->sheet, row->upload, row->id);
    else if (student)
        attach_row(student, students, row);
    else if (!gradebook_person(&count, file, row->id) || is_anyone_known_as(students, row->id))
        sentences_add(unmatched, "%s has a row for %s, but no single student has that id.",
                      row->sheet, row->id);
}

static int compare_ids(const void *a, const void *b) {
    return strverscmp((*(struct student *const *)a)->id, (*(struct student *const *)b)->id);
}

GPtrArray *students_find(GPtrArray *unmatched, const struct class_file *file,
                         const GPtrArray *adjustments) {
    GPtrArray *students = g_ptr_array_new_with_free_func((GDestroyNotify)student_free);
    const char *prefix = owners_find_prefix(file);
    for (guint i = 0; i < file->senders->len; i++) {
        g_autoptr(GArray) owners = owners_of(file->senders->pdata[i], file, adjustments, prefix);
        for (guint o = 0; o < owners->len; o++)
            give_to_owner(students, &g_array_index(owners, struct owner, o),
                          file->senders->pdata[i]);
    }
    for (guint i = 0; i < adjustments->len; i++) {
        const struct adjustment *row = adjustments->pdata[i];
        if (is_for_a_student(row) && !sender_meant(row, NULL, file))
            add_student_for_row(students, row, file);
    }
    for (guint i = 0; i < adjustments->len; i++)
        place_row(students, unmatched, adjustments->pdata[i], file);
    g_ptr_array_sort(students, compare_ids);
    return students;
}

bool students_are_partners(const struct student *a, const struct student *b) {
    for (guint i = 0; i < a->senders->len; i++)
        for (guint j = 0; j < b->senders->len; j++)
            if (a->senders->pdata[i] == b->senders->pdata[j] ||
                senders_share_upload(a->senders->pdata[i], b->senders->pdata[j]))
                return true;
    return *a->group && strcmp(a->group, b->group) == 0;
}

// Escapes the id as in a URI, or hashes it if it is too long. A leading "." or "-" is escaped too,
// since it would hide the file or make its name look like an option.
const char *student_file_name(const char *id, const char *suffix) {
    g_autofree char *name = g_uri_escape_string(id, "@", true);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, id, -1);
    if (strlen(name) > LONGEST_NAME_BYTES)
        return text_keep_format("%s%s", hash, suffix);
    if (strchr(".-", *name))
        return text_keep_format("%%%02X%s%s", *name, name + 1, suffix);
    return text_keep_format("%s%s", name, suffix);
}
