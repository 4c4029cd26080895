// Decides which students own a sender's work. A sender is whoever a download names, so the owners
// are one student, the members of a group, or the holder of a GitHub account.
#include "grader/class/students.h"

#include "grader/class/adjustments.h"

enum id_kind { OWN_ID = 1, OTHER_ID = 2, ANY_ID = OWN_ID | OTHER_ID };

struct search {
    const struct sender *sender;
    const struct class_file *file;
    GArray *owners;
};

// Returns the only person with this id, or NULL. If several have it, returns the only one whose
// name agrees with `name`. Sets `count` to how many have the id.
static const struct person *find_person(guint *count, const GPtrArray *people, enum id_kind kind,
                                        const char *id, const char *name) {
    const struct person *found = NULL, *named = NULL;
    guint named_count = 0;
    *count = 0;
    for (guint i = 0; i < people->len; i++) {
        const struct person *person = people->pdata[i];
        if (!(kind & OWN_ID && ids_match(person->id, id)) &&
            !(kind & OTHER_ID && person_has_other_id(person, id)))
            continue;
        found = person;
        ++*count;
        if (*name && name_agrees(name, person->name)) {
            named = person;
            named_count++;
        }
    }
    if (named_count == 1)
        return named;
    return *count == 1 ? found : NULL;
}

// Returns the only person with this id, or NULL.
static const struct person *only_person(const GPtrArray *people, enum id_kind kind,
                                        const char *id) {
    guint count = 0;
    return find_person(&count, people, kind, id, "");
}

const struct person *gradebook_person(guint *count, const struct class_file *file, const char *id) {
    return find_person(count, file->gradebook, ANY_ID, id, "");
}

// Returns which of the gradebook's ids the sender's id may match. A course system's own ids mean
// nothing in another system, and an anonymous id matches no gradebook.
static enum id_kind kind_of_id(const struct search *search) {
    const enum layout layout = search->sender->layout;
    if (layout == search->file->gradebook_layout)
        return OWN_ID;
    if (layout == LAYOUT_GRADESCOPE)
        return OTHER_ID;
    return layout == LAYOUT_FOLDERS ? ANY_ID : 0;
}

// Returns the cause of a doubt, followed by how to settle it.
static const char *with_advice(const char *cause) {
    return text_keep_format(
        "%s To say whose work it is, give the student's `id` in adjustments.csv, with the "
        "download's id under `handin`.",
        cause);
}

// Adds an owner, and looks for them in the gradebook.
static struct owner *add_owner(struct search *search, struct owner owner, enum id_kind kind) {
    guint count = 0;
    if (!owner.person)
        owner.person = find_person(&count, search->file->gradebook, kind, owner.id, owner.name);
    if (!owner.person && count > 1)
        owner.doubt = with_advice(
            text_keep_format("%u rows of the gradebook have the id %s.", count, owner.id));
    if (!*owner.name && owner.person && owner.is_confirmed)
        owner.name = owner.person->name;
    if (!*owner.group && owner.person)
        owner.group = owner.person->group;
    g_array_append_val(search->owners, owner);
    return &g_array_index(search->owners, struct owner, search->owners->len - 1);
}

static bool has_handed_in(const struct class_file *file, const char *group) {
    g_autofree char *folded = name_folded(group);
    for (guint i = 0; *folded && i < file->senders->len; i++) {
        g_autofree char *name = name_folded(((const struct sender *)file->senders->pdata[i])->name);
        if (strcmp(name, folded) == 0)
            return true;
    }
    return false;
}

// Adds somebody whom the roster or the worksheet lists.
static void add_listed(struct search *search, const GPtrArray *list, const struct person *person) {
    const bool is_gradebook = list == search->file->gradebook;
    const struct person *by_own_id = kind_of_id(search) == OWN_ID
                                         ? only_person(search->file->gradebook, OWN_ID, person->id)
                                         : NULL;
    struct owner *owner =
        add_owner(search,
                  (struct owner){person->id, person->name, "", person->group,
                                 is_gradebook ? person : by_own_id, .is_confirmed = true},
                  ANY_ID);
    // The name beside a GitHub login is the profile's name, which can be anything, so skip it.
    if (owner->person && !*person->account && !names_agree(person->name, owner->person->name))
        owner->doubt = text_keep_format(
            "The roster has the id %s for %s, and the gradebook has it for %s. Correct the roster, "
            "and give it again.",
            person->id, person->name, owner->person->name);
    else if (is_gradebook && has_handed_in(search->file, person->first_group))
        owner->doubt = text_keep_format("An earlier worksheet had %s in %s, and this one has them "
                                        "in %s. List the groups that did "
                                        "this work with --roster, or give `points`.",
                                        person->name, person->first_group, person->group);
}

static void add_members(struct search *search, const GPtrArray *list, const char *group) {
    for (guint i = 0; i < list->len; i++)
        if (strcmp(((const struct person *)list->pdata[i])->group, group) == 0)
            add_listed(search, list, list->pdata[i]);
}

// Returns the list's group with this name, or NULL. Downloads change the case and punctuation of
// names, so those are ignored unless they are all that tells two groups apart.
static const char *find_group(const GPtrArray *list, const char *name) {
    g_autofree char *folded = name_folded(name);
    const char *found = NULL;
    bool is_ambiguous = false;
    for (guint i = 0; *folded && i < list->len; i++) {
        const char *group = ((const struct person *)list->pdata[i])->group;
        if (strcmp(group, name) == 0)
            return group;
        g_autofree char *folded_group = *group ? name_folded(group) : NULL;
        if (g_strcmp0(folded, folded_group) != 0)
            continue;
        is_ambiguous |= found && strcmp(found, group) != 0;
        found = group;
    }
    return is_ambiguous ? NULL : found;
}

// Adds the members of the group of this name, and returns whether there is one.
static bool add_group_named(struct search *search, const char *name) {
    const GPtrArray *const lists[] = {search->file->roster, search->file->gradebook};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const char *group = find_group(lists[i], name);
        if (group) {
            add_members(search, lists[i], group);
            return true;
        }
    }
    return false;
}

// Returns the name of a student, or of a group other than `group`, that matches the sender's name.
// Returns NULL if there is none.
static const char *other_with_name(const struct search *search, const char *group) {
    const char *name = search->sender->name, *named_group = find_group(search->file->roster, name);
    if (named_group)
        return strcmp(named_group, group) != 0 ? named_group : NULL;
    const GPtrArray *people = search->file->gradebook;
    for (guint i = 0; i < people->len; i++) {
        const struct person *person = people->pdata[i];
        if (*person->name && name_agrees(name, person->name))
            return person->name;
    }
    return NULL;
}

// Adds the members of the sender's Canvas group, and returns whether the sender is a group. A
// group's file has the group's name and one member's id. A file under a student's own name belongs
// to that student alone, since Canvas then gives each member a copy.
static bool add_canvas_group(struct search *search) {
    const struct sender *sender = search->sender;
    const GPtrArray *roster = search->file->roster;
    const struct person *in_gradebook = only_person(search->file->gradebook, OWN_ID, sender->id);
    const struct person *member = only_person(roster, OWN_ID, sender->id);
    for (guint i = 0; !member && in_gradebook && i < in_gradebook->other_ids->len; i++)
        member = only_person(roster, OWN_ID, in_gradebook->other_ids->pdata[i]);
    if (!member || !*member->group)
        return false;
    const char *own_name = in_gradebook ? in_gradebook->name : member->name;
    if (*own_name && !find_group(roster, sender->name) && name_agrees(sender->name, own_name))
        return false;
    add_members(search, roster, member->group);
    const char *other = other_with_name(search, member->group);
    for (guint i = 0; other && i < search->owners->len; i++)
        g_array_index(search->owners, struct owner, i).doubt = with_advice(text_keep_format(
            "The download has the work of %s under the id %s, whom the roster has in %s.", other,
            sender->id, member->group));
    return true;
}

// Returns the person with this GitHub login, or NULL.
static const struct person *find_account(const GPtrArray *roster, const char *login) {
    for (guint i = 0; i < roster->len; i++) {
        const struct person *person = roster->pdata[i];
        if (*login && g_ascii_strcasecmp(login, person->account) == 0)
            return person;
    }
    return NULL;
}

// Returns the prefix that is followed by a known login or group in the most folder names. Logins
// can contain hyphens too: week3-mary-ann is not ann's if the others start with just "week3-".
const char *owners_find_prefix(const struct class_file *file) {
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best = NULL;
    guint most = 0;
    for (guint i = 0; file->roster->len > 0 && i < file->senders->len; i++) {
        const struct sender *sender = file->senders->pdata[i];
        const char *end = sender->layout == LAYOUT_FOLDERS ? strchr(sender->id, '-') : NULL;
        for (; end; end = strchr(end + 1, '-')) {
            const char *start = text_keep_format("%.*s", (int)(end + 1 - sender->id), sender->id);
            const bool fits =
                find_account(file->roster, end + 1) || find_group(file->roster, end + 1);
            const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, start)) + fits;
            if (count > most) {
                most = count;
                best = start;
            }
            g_hash_table_insert(counts, (void *)start, GUINT_TO_POINTER(count));
        }
    }
    return best;
}

// Adds the owners of a folder that is named after a GitHub login or a group, with or without the
// class's prefix. Returns whether any were found.
static bool add_repository_owners(struct search *search, const char *prefix) {
    const char *name = search->sender->id;
    if (prefix && g_str_has_prefix(name, prefix))
        name += strlen(prefix);
    const struct person *person = find_account(search->file->roster, name);
    if (person)
        add_listed(search, search->file->roster, person);
    return person || add_group_named(search, name);
}

static bool add_chosen_owners(struct search *search, const GPtrArray *adjustments) {
    bool is_chosen = false;
    for (guint i = 0; i < adjustments->len; i++) {
        const struct adjustment *row = adjustments->pdata[i];
        if (!handin_names(row->handin, search->sender))
            continue;
        is_chosen = true;
        const struct person *by_own_id = only_person(search->file->gradebook, OWN_ID, row->id);
        const char *id = by_own_id ? by_own_id->id : row->id;
        if (g_ascii_strcasecmp(row->id, NOBODY) != 0)
            add_owner(search, (struct owner){id, "", "", "", by_own_id, .is_confirmed = true},
                      ANY_ID);
    }
    return is_chosen;
}

bool handin_names(const char *handin, const struct sender *sender) {
    if (sender->layout == LAYOUT_CANVAS_ANONYMOUS) // anonymous ids are case-sensitive
        return strcmp(handin, sender->id) == 0;
    return ids_match(handin, sender->id) || ids_match(handin, sender->name);
}

// Returns whether the sender's email address or name fits the person. Before Moodle 4.1, a member's
// folder also has the group's name. With blind marking, it has the word from "Participant 123"
// instead of a name.
static bool agrees_with(const struct sender *sender, const struct person *person) {
    const bool is_moodle = sender->layout == LAYOUT_MOODLE && person->other_ids->len > 0;
    g_autofree char *words = g_strjoin(
        " ", person->name, is_moodle ? person->other_ids->pdata[0] : NULL, person->group, NULL);
    return person_has_other_id(person, sender->email) || name_agrees(sender->name, words);
}

static void add_sender_itself(struct search *search) {
    const struct sender *sender = search->sender;
    const struct person *by_address = only_person(search->file->gradebook, OTHER_ID, sender->email);
    struct owner *owner =
        add_owner(search, (struct owner){sender->id, sender->name, sender->email, .group = ""},
                  kind_of_id(search));
    if (by_address && owner->person && by_address != owner->person)
        owner->doubt = with_advice(
            text_keep_format("The gradebook has the id %s for %s, and the address %s for %s.",
                             sender->id, owner->person->name, sender->email, by_address->name));
    else if (by_address)
        owner->person = by_address;
    else if (owner->person && !agrees_with(sender, owner->person))
        owner->doubt = with_advice(text_keep_format(
            "The download has the id %s for %s, and the gradebook has it for %s. If that is a "
            "group's name, list its members with --roster.",
            sender->id, sender->name, owner->person->name));
}

// Returns the named sender that shares an upload with an anonymous one, or else `sender` itself.
// Once grades are posted, Canvas gives the same files again under the students' names.
static const struct sender *without_anonymity(const struct sender *sender,
                                              const GPtrArray *senders) {
    for (guint i = 0; sender->layout == LAYOUT_CANVAS_ANONYMOUS && i < senders->len; i++) {
        const struct sender *named = senders->pdata[i];
        if (named->layout == LAYOUT_CANVAS && senders_share_upload(sender, named))
            return named;
    }
    return sender;
}

static bool add_listed_owners(struct search *search, const char *prefix) {
    switch (search->sender->layout) {
    case LAYOUT_CANVAS:
        return add_canvas_group(search);
    case LAYOUT_MOODLE:
        return add_group_named(search, search->sender->name);
    case LAYOUT_FOLDERS:
        return add_repository_owners(search, prefix);
    default:
        return false;
    }
}

GArray *owners_of(const struct sender *sender, const struct class_file *file,
                  const GPtrArray *adjustments, const char *prefix) {
    struct search search = {without_anonymity(sender, file->senders), file,
                            g_array_new(false, false, sizeof(struct owner))};
    if (!add_chosen_owners(&search, adjustments) && !add_listed_owners(&search, prefix))
        add_sender_itself(&search);
    return search.owners;
}
