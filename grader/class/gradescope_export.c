// Reads submission_metadata.yml in a Gradescope export, which says who submitted each folder and
// when.
#include "grader/class/download.h"

#include <yaml.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/grading/course/dates.h"

static const char *text_of(const yaml_node_t *node) {
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

// Returns the value of `key` in a YAML mapping, or NULL. Ignores the colon that Ruby writes before
// each key.
static yaml_node_t *value_at(yaml_document_t *document, const yaml_node_t *mapping,
                             const char *key) {
    if (!mapping || mapping->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const char *name = text_of(yaml_document_get_node(document, pair->key));
        if (strcmp(name + (*name == ':'), key) == 0)
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

static GArray *read_submission(yaml_document_t *document, const yaml_node_t *submission) {
    GArray *submitters = g_array_new(false, false, sizeof(struct submitter));
    g_autoptr(GDateTime) time =
        date_from_text(text_of(value_at(document, submission, "created_at")), NULL, NULL);
    const gint64 time_s = time ? g_date_time_to_unix(time) : 0;
    const yaml_node_t *list = value_at(document, submission, "submitters");
    if (!list || list->type != YAML_SEQUENCE_NODE)
        return submitters;
    for (const yaml_node_item_t *item = list->data.sequence.items.start;
         item < list->data.sequence.items.top; item++) {
        const yaml_node_t *person = yaml_document_get_node(document, *item);
        const struct submitter submitter = {text_keep(text_of(value_at(document, person, "sid"))),
                                            text_keep(text_of(value_at(document, person, "name"))),
                                            text_keep(text_of(value_at(document, person, "email"))),
                                            time_s};
        g_array_append_val(submitters, submitter);
    }
    return submitters;
}

static GHashTable *read_document(yaml_document_t *document) {
    GHashTable *folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    const yaml_node_t *top = yaml_document_get_root_node(document);
    if (!top || top->type != YAML_MAPPING_NODE)
        return folders;
    for (const yaml_node_pair_t *pair = top->data.mapping.pairs.start;
         pair < top->data.mapping.pairs.top; pair++)
        g_hash_table_insert(
            folders, g_strdup(text_of(yaml_document_get_node(document, pair->key))),
            read_submission(document, yaml_document_get_node(document, pair->value)));
    return folders;
}

GHashTable *gradescope_submitters(GBytes *metadata, GError **error) {
    yaml_parser_t parser;
    yaml_document_t document;
    yaml_parser_initialize(&parser);
    const unsigned char *bytes = g_bytes_get_data(metadata, NULL);
    yaml_parser_set_input_string(&parser, bytes ? bytes : (const unsigned char *)"",
                                 g_bytes_get_size(metadata));
    GHashTable *folders = NULL;
    if (yaml_parser_load(&parser, &document)) {
        folders = read_document(&document);
        yaml_document_delete(&document);
    } else {
        fail(error, "is not YAML, at line %zu: %s", parser.problem_mark.line + 1, parser.problem);
    }
    yaml_parser_delete(&parser);
    return folders;
}
