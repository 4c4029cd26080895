// Small pieces of markup.
#include "grader/reports/page/parts.h"

void html(GString *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

void html_message(GString *out, const char *message) {
    g_auto(GStrv) pieces = g_strsplit(message, "`", -1);
    for (int i = 0; pieces[i]; i++) {
        if (i % 2 == 1 && pieces[i + 1])
            html(out, "<code>%s</code>", pieces[i]);
        else
            html(out, "%s%s", i % 2 ? "`" : "", pieces[i]);
    }
}

const char *finding_style(json_t *finding) {
    enum finding_code code;
    const bool is_known = finding_code_from_name(&code, field_text(finding, "code"));
    return is_known && finding_severity(code) == SEVERITY_WRONG ? "bad" : "warn";
}

struct points points_in(json_t *holder) {
    return (struct points){field_number(holder, "points"), field_number(holder, "pending_points"),
                           field_number(holder, "max_points")};
}

void html_points(GString *out, struct points points) {
    if (points.pending > 0 && points.pending == points.most) {
        html(out, "<span class=points>%.4g pending</span>", points.pending);
        return;
    }
    html(out, "<span class=points><b>%.4g</b>/%.4g", points.earned, points.most);
    if (points.pending > 0)
        html(out, " <small>(%.4g pending)</small>", points.pending);
    html(out, "</span>");
}

void html_meter(GString *out, struct points points) {
    const double percent = points.most > 0 ? 100 / points.most : 0;
    html(out,
         "<span class=meter><i class=earned style='width:%.1f%%'></i>"
         "<i class=pending style='width:%.1f%%'></i></span>",
         percent * points.earned, percent * points.pending);
}
