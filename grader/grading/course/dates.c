#include "grader/grading/course/dates.h"

#include "common/failure.h"

#define WEEKDAY "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? +)?"
#define YEAR "(?<year>\\d{4})"
#define MONTH "(?<month>\\d\\d?)"
#define MONTH_NAME "(?<month>[a-z]{3,9})\\.?"
#define DAY "(?<day>\\d\\d?)(?:st|nd|rd|th)?"
#define DATE                                                                                       \
    "(?:" YEAR "[-/.]" MONTH "[-/.]" DAY "|" DAY "\\." MONTH "\\." YEAR "|" DAY "[ -]" MONTH_NAME  \
    "[ ,-]+" YEAR "|" MONTH_NAME " +" DAY ",? +" YEAR "|" MONTH "(?<slash>[-/])" DAY "[-/]" YEAR   \
    ")"
#define TIME                                                                                       \
    "(?<hour>\\d\\d?)(?=:| *[ap]\\.?m)(?::(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.\\d+)?)?)?"  \
    "(?: *(?<half>[ap])\\.?m\\b\\.?)?"

static const char date_pattern[] =
    "^" WEEKDAY DATE "(?:(?:T|,? +(?:at +)?)" TIME ")?,? *\\(?(?<zone>[-+a-z][^ ()]*)?\\)?$";

static char *named_text(const GMatchInfo *match, const char *name) {
    char *text = g_match_info_fetch_named(match, name);
    return text ? text : g_strdup("");
}

static int named_number(const GMatchInfo *match, const char *name, int absent) {
    g_autofree char *text = named_text(match, name);
    return *text ? (int)g_ascii_strtoll(text, NULL, 10) : absent;
}

// Returns the month's number, from its digits or from the start of its English name; 0 if unknown.
static int month_of(const GMatchInfo *match) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    g_autofree char *text = named_text(match, "month");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strncasecmp(text, names[i], strlen(text)) == 0)
            return (int)i + 1;
    return named_number(match, "month", 0);
}

// Returns the hour from 0 to 23, or -1 for an invalid one such as "13 PM".
static int hour_of(const GMatchInfo *match) {
    g_autofree char *half = named_text(match, "half");
    const int hour = named_number(match, "hour", 23);
    if (!*half)
        return hour;
    if (hour < 1 || hour > 12)
        return -1;
    return hour % 12 + (g_ascii_tolower(*half) == 'p' ? 12 : 0);
}

// Returns the time zone that the text names, or NULL. Abbreviations are refused: CST and IST each
// name several zones, and people write EST in summer.
static GTimeZone *zone_from_text(const char *text, GDateTime *near) {
    if (!*text)
        return near ? g_time_zone_ref(g_date_time_get_timezone(near)) : g_time_zone_new_local();
    if (g_regex_match_simple("^(Z|UTC|GMT)$", text, G_REGEX_CASELESS, 0))
        return g_time_zone_new_utc();
    if (g_ascii_strcasecmp(text, "AoE") == 0) // "anywhere on Earth"
        return g_time_zone_new_offset(-12 * HOUR_S);
    if (g_regex_match_simple("^[A-Za-z]+(/[\\w+-]+)+$", text, 0, 0))
        return g_time_zone_new_identifier(text);
    g_auto(GStrv) parts = g_regex_split_simple("^(?:UTC|GMT)?([-+])(\\d\\d?):?(\\d\\d)?()$", text,
                                               G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 4)
        return NULL;
    g_autofree char *offset = g_strdup_printf("%s%s%s:%s", parts[1], parts[2][1] ? "" : "0",
                                              parts[2], *parts[3] ? parts[3] : "00");
    return g_time_zone_new_identifier(offset);
}

static GDateTime *date_of_match(const GMatchInfo *match, const char *text, GDateTime *near,
                                GError **error) {
    g_autofree char *zone_text = named_text(match, "zone"), *slash = named_text(match, "slash");
    g_autoptr(GTimeZone) zone = zone_from_text(zone_text, near);
    if (!zone)
        return FAIL_WITH(
            NULL, error,
            "has the time zone \"%s\", which this machine does not know or which has several "
            "meanings. Write one such as America/New_York (it needs the package tzdata) or -05:00",
            zone_text);
    const int month = month_of(match), day = named_number(match, "day", 0);
    if (*slash && month <= 12 && day <= 12 && month != day)
        return FAIL_WITH(
            NULL, error,
            "is \"%s\", where the day or the month could be first. Write the year first, as in "
            "2026-03-01 23:59",
            text);
    const bool is_day_first = *slash && month > 12;
    const bool has_hour = named_number(match, "hour", -1) >= 0;
    GDateTime *time = g_date_time_new(
        zone, named_number(match, "year", 0), is_day_first ? day : month,
        is_day_first ? month : day, hour_of(match),
        named_number(match, "minute", has_hour ? 0 : 59), named_number(match, "second", 59));
    if (!time)
        fail(error, "is \"%s\", and there is no such day or time", text);
    return time;
}

GDateTime *date_from_text(const char *text, GDateTime *near, GError **error) {
    // Normalising turns the no-break spaces that browsers put in times into plain ones.
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *plain = g_strstrip(g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC));
    g_autoptr(GRegex) regex =
        g_regex_new(date_pattern, G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(regex, plain, 0, &match))
        return date_of_match(match, plain, near, error);
    return FAIL_WITH(
        NULL, error,
        "is a time such as 2026-03-01, 2026-03-01 23:59 -05:00 or March 1, 2026 11:59 PM "
        "America/New_York, not \"%s\"",
        plain);
}

char *date_as_text(GDateTime *time) {
    g_autofree char *text = g_date_time_format(time, "%F %T UTC%:z");
    const char *zone = g_time_zone_get_identifier(g_date_time_get_timezone(time));
    return strchr(zone, '/') ? g_strdup_printf("%s (%s)", text, zone) : g_steal_pointer(&text);
}

static gint64 seconds_in_unit(const char *word) {
    static const struct {
        const char *pattern;
        gint64 seconds;
    } units[] = {
        {"^(s$|se[cgk]|сек|秒)", 1},
        {"^(m$|min|мин|分)", MINUTE_S},
        {"^(h$|hr|hour|stunde|hor[ae]|heure|or[ae]$|uu?r|ч|小时|時間)", HOUR_S},
        {"^(d$|day|tag|d[ií][ae]|jour|giorn|dag|дн|день|天|日)", DAY_S},
        {"^(year|jahr|jaar|jaren|a[nñ]|г|年)", 365 * DAY_S},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_regex_match_simple(units[i].pattern, word, G_REGEX_CASELESS, 0))
            return units[i].seconds;
    return 0;
}

bool duration_from_text(gint64 *out_s, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    // The parts come in threes: other text, a number, and the word after that number.
    g_auto(GStrv) parts = g_regex_split_simple("(\\d{1,6}(?:\\.\\d+)?)\\h*(\\pL*)", valid, 0, 0);
    const guint count = g_strv_length(parts);
    *out_s = 0;
    for (guint i = 1; i < count; i += 3) {
        const gint64 unit_s = i + 1 < count ? seconds_in_unit(parts[i + 1]) : 0;
        if (unit_s == 0)
            return false;
        *out_s += (gint64)(g_ascii_strtod(parts[i], NULL) * (double)unit_s);
    }
    return count > 1;
}
