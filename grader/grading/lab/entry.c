#include "grader/grading/lab/entry.h"

static bool is_buffer(const struct spec_argument *argument) {
    return argument_is_input(argument) || argument_is_output(argument);
}

static void append_call(GString *stub, const struct spec_task *spec, const struct spec_call *call) {
    g_string_append_printf(stub, "%s(", spec->name);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS && call->arguments[i].kind != ARGUMENT_NONE; i++)
        g_string_append_printf(stub, "%sgiven[%d]%s", i ? ", " : "", i,
                               is_buffer(&call->arguments[i])             ? ""
                               : call->arguments[i].kind == ARGUMENT_REAL ? ".real"
                                                                          : ".whole");
    g_string_append(stub, ");\n");
}

// Appends the call of a timer, which gets copies of the buffers in host memory and returns a rate.
static void append_timer_call(GString *stub, const struct spec_task *spec,
                              const struct spec_call *call) {
    int output = 0;
    while (!argument_is_output(&call->arguments[output]))
        output++;
    g_string_append_printf(stub, "const unsigned long long buffer = given[%d].whole;\n", output);
    for (int i = 0; i < SPEC_MAX_ARGUMENTS; i++)
        if (is_buffer(&call->arguments[i]))
            g_string_append_printf(stub, "given[%d].whole = peaklab_fetch(given[%d].whole);\n", i,
                                   i);
    g_string_append(stub, "const double rate = ");
    append_call(stub, spec, call);
    g_string_append_printf(stub, "peaklab_send(buffer, given[%d].whole);\ngiven[0].real = rate;\n",
                           output);
}

// The start of a stub. Each argument arrives as 64 bits: an address, an integer, or a double.
static const char stub_start[] =
    "union peaklab_argument {\n"
    "    unsigned long long whole;\n"
    "    double real;\n"
    "    template <class T> operator T *() const { return (T *)whole; }\n"
    "};\n"
    "extern \"C\" unsigned long long peaklab_fetch(unsigned long long);\n"
    "extern \"C\" void peaklab_send(unsigned long long, unsigned long long);\n"
    "extern \"C\" void peaklab_entry(peaklab_argument *given) {\n";

static struct entry_point entry_point_with(const struct spec_task *spec,
                                           void (*append_body)(GString *, const struct spec_task *,
                                                               const struct spec_call *)) {
    const char *newline = strrchr(spec->prototype, '\n');
    const char *last_line = newline ? newline + 1 : spec->prototype;
    g_autofree char *declaration = g_strconcat("extern \"C\" ", last_line, NULL);
    GString *stub = g_string_new_len(spec->prototype, last_line - spec->prototype);
    g_string_append_printf(stub, "%s;\n%s", declaration, stub_start);
    const struct spec_call call = spec->describe(&spec->counted);
    append_body(stub, spec, &call);
    return (struct entry_point){g_strdupv((char *[]){(char *)spec->name, NULL}),
                                g_strdupv((char *[]){declaration, NULL}),
                                .stub = g_string_free(g_string_append(stub, "}\n"), false)};
}

struct entry_point entry_point_new(const struct spec_task *spec) {
    return entry_point_with(spec, append_call);
}

struct entry_point entry_point_of_timer(const struct spec_task *spec) {
    struct entry_point entry = entry_point_with(spec, append_timer_call);
    entry.is_host_code = true;
    return entry;
}

// Returns a stub that calls the formula whose index is given[0]. An integer result is cast to
// int64_t, so that a negative one from an int overflow stays small and exact as a double.
static char *write_formula_stub(const struct formula *formulas, size_t count) {
    GString *stub = g_string_new("#include <stdbool.h>\n#include <stdint.h>\n");
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(stub, "%s;\n", formulas[i].spec->prototype);
    g_string_append(stub, "void peaklab_entry(double *given) {\n    switch ((int)given[0]) {\n");
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(stub, "    case %zu: given[0] = %s%s(", i,
                               formulas[i].is_whole ? "(int64_t)" : "", formulas[i].name);
        for (int j = 0; formulas[i].parameters[j]; j++)
            g_string_append_printf(stub, "%sgiven[%d]", j ? ", " : "", j + 1);
        g_string_append(stub, "); break;\n");
    }
    return g_string_free(g_string_append(stub, "    }\n}\n"), false);
}

struct entry_point entry_point_of_formulas(const struct formula *formulas, size_t count) {
    const struct entry_point entry = {g_new0(char *, count + 1), g_new0(char *, count + 1),
                                      write_formula_stub(formulas, count), .is_plain_c = true,
                                      .is_host_code = true};
    for (size_t i = 0; i < count; i++) {
        entry.names[i] = g_strdup(formulas[i].name);
        entry.declarations[i] = g_strdup(formulas[i].spec->prototype);
    }
    return entry;
}

void entry_point_clear(struct entry_point *entry) {
    g_strfreev(entry->names);
    g_strfreev(entry->declarations);
    g_free(entry->stub);
}
