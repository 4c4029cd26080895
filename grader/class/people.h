// The people that a gradebook or a roster lists, and how ids and names are compared.
#ifndef GRADER_CLASS_PEOPLE_H
#define GRADER_CLASS_PEOPLE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

// Every text is valid UTF-8, and is "" where the list does not give it.
struct person {
    char *id; // in a gradebook, the one that the same system's download uses
    char *name, *group;
    char *first_group;    // the one that the first list gave, if a later list has another
    char *account;        // a GitHub login
    GPtrArray *other_ids; // logins, student numbers and addresses
};

// Returns an empty array of pointers to struct person, which frees them.
GPtrArray *people_new(void);
struct person *people_add(GPtrArray *people, const char *id, const char *name, const char *group,
                          const char *account);
void person_add_id(struct person *person, const char *id);
// Copies `newer` into `people`, in place of anyone with the same id or the same address.
void people_update(GPtrArray *people, const GPtrArray *newer);

json_t *json_of_people(const GPtrArray *people);
void people_add_json(GPtrArray *people, const json_t *list);

bool person_has_other_id(const struct person *person, const char *id);

// Compares ids as a spreadsheet may have changed them: in any letter case, and a number with or
// without leading zeros and ".0". An empty id matches none.
bool ids_match(const char *a, const char *b);

// Returns the name with only its letters and digits, in lower case and without accents.
char *name_folded(const char *name);
// Returns whether a name from a download is made of the words of a listed name, in any order and
// with or without spaces: "abaraada" agrees with "Ada M. Abara". An empty name agrees with any.
bool name_agrees(const char *downloaded, const char *listed);

// Returns whether either name agrees with the other, for two names of which neither is the listed
// one.
bool names_agree(const char *a, const char *b);

#endif
