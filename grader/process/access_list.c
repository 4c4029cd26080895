#include "grader/process/access_list.h"

#include <errno.h>
#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "common/ordering.h"
#include "grader/process/claim.h"

// The kernel's format of an access list, on a little-endian machine. Entries are sorted by tag, and
// then by id.
static const char attribute[] = "system.posix_acl_access";
enum { VERSION = 2, MOST_ENTRIES = 1024 };
enum tag { OWNER = 0x01, NAMED_USER = 0x02, OWNING_GROUP = 0x04, MASK = 0x10, OTHERS = 0x20 };
enum { ENTRIES_OF_A_MODE = 3 };

struct entry {
    uint16_t tag, rights;
    uint32_t id;
};

struct access_list {
    uint32_t version;
    struct entry entries[MOST_ENTRIES];
    size_t count; // not stored in the attribute
};

static struct entry *find(struct access_list *list, enum tag tag, uid_t user) {
    for (struct entry *entry = list->entries; entry < list->entries + list->count; entry++)
        if (entry->tag == tag && (tag != NAMED_USER || entry->id == user))
            return entry;
    return NULL;
}

static void add(struct access_list *list, enum tag tag, unsigned rights, uid_t user) {
    list->entries[list->count++] = (struct entry){tag, rights & 7, user};
}

static void drop(struct access_list *list, struct entry *entry) {
    *entry = list->entries[--list->count];
}

// Reads a path's list, leaving room for two more entries. On failure errno says why.
static bool read_list(struct access_list *out, const char *path) {
    const size_t room_bytes = sizeof out->version + (MOST_ENTRIES - 2) * sizeof *out->entries;
    const ssize_t size_bytes = getxattr(path, attribute, out, room_bytes);
    out->count = size_bytes > 0 ? (size_bytes - sizeof out->version) / sizeof *out->entries : 0;
    return size_bytes > 0;
}

static int compare_entries(const void *a, const void *b) {
    const struct entry *left = a, *right = b;
    return left->tag != right->tag ? COMPARE(left->tag, right->tag) : COMPARE(left->id, right->id);
}

// Writes a path's list. The kernel drops a list that grants exactly what the file's mode does.
static void write_list(struct access_list *list, const char *path) {
    list->version = VERSION;
    qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
    setxattr(path, attribute, list, sizeof list->version + list->count * sizeof *list->entries, 0);
}

static void shut_out(const char *path, uid_t user) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !(facts.st_mode & S_IRWXO))
        return;
    struct access_list list;
    if (!read_list(&list, path)) {
        if (errno != ENODATA)
            return;
        add(&list, OWNER, facts.st_mode >> 6, 0);
        add(&list, OWNING_GROUP, facts.st_mode >> 3, 0);
        add(&list, OTHERS, facts.st_mode, 0);
    }
    if (!find(&list, MASK, 0))
        add(&list, MASK, facts.st_mode >> 3, 0); // the mode's group bits will show the mask
    if (!find(&list, NAMED_USER, user))
        add(&list, NAMED_USER, 0, user);
    write_list(&list, path);
}

static void restore(const char *path, uid_t user) {
    struct access_list list;
    struct entry *own = read_list(&list, path) ? find(&list, NAMED_USER, user) : NULL;
    if (!own)
        return;
    drop(&list, own);
    struct entry *mask = find(&list, MASK, 0);
    const struct entry *group = find(&list, OWNING_GROUP, 0);
    if (list.count == ENTRIES_OF_A_MODE + 1 && mask && group && mask->rights == group->rights)
        drop(&list, mask);
    write_list(&list, path);
}

// Applies `change` to each path's list, under a lock so that graders do not overwrite each other's
// entries. Returns false, and changes nothing, if it cannot take the lock within `limit_s`.
static bool change_each(const char *const *paths, uid_t user, void (*change)(const char *, uid_t),
                        double limit_s) {
    enum { RETRY_US = 1000 };
    int turn = claim_name(ACCESS_LISTS_LOCK);
    for (double waited_s = 0; turn < 0; waited_s += 1e-6 * RETRY_US) {
        if (errno != EADDRINUSE || waited_s >= limit_s)
            return false;
        g_usleep(RETRY_US);
        turn = claim_name(ACCESS_LISTS_LOCK);
    }
    for (const char *const *path = paths; *path; path++)
        change(*path, user);
    close(turn);
    return true;
}

bool access_lists_shut_out(const char *const *paths, uid_t user, double limit_s) {
    return change_each(paths, user, shut_out, limit_s);
}

void access_lists_restore(const char *const *paths, uid_t user) {
    change_each(paths, user, restore, INFINITY);
}
