// Draws points and findings on the page.
#include "grader/workspace/page/parts.h"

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
