#include "tests/support/downloads.h"

#include <sys/stat.h>
#include <zip.h>

#include "grader/class/sheet.h"

const char *write_zip(const struct zipped *entries) {
    const char *path = format("%s/download.zip", new_folder());
    zip_t *zip = zip_open(path, ZIP_CREATE, NULL);
    REQUIRE(zip);
    for (const struct zipped *entry = entries; entry->name; entry++) {
        zip_source_t *source = entry->text
                                   ? zip_source_buffer(zip, entry->text, strlen(entry->text), 0)
                                   : zip_source_file(zip, entry->path, 0, -1);
        const zip_int64_t index = zip_file_add(zip, entry->name, source, 0);
        REQUIRE(index >= 0);
        if (entry->is_link)
            zip_file_set_external_attributes(zip, index, 0, ZIP_OPSYS_UNIX,
                                             (zip_uint32_t)(S_IFLNK | 0777) << 16);
    }
    REQUIRE(zip_close(zip) == 0);
    return path;
}

const char *grade_of(const char *out, const char *id, const char *title) {
    struct sheet *sheet = sheet_open(format("%s/grades.csv", out), NULL);
    REQUIRE(sheet && sheet_find(sheet, 0, title) >= 0);
    const char *cell = "(no row)";
    for (guint row = 1; row < sheet->rows->len; row++)
        if (strcmp(sheet_text(sheet, row, sheet_find(sheet, 0, "id")), id) == 0)
            cell = format("%s", sheet_text(sheet, row, sheet_find(sheet, 0, title)));
    sheet_free(sheet);
    return cell;
}

json_t *result_of(const char *out, const char *id) {
    return json_load_file(format("%s/results/%s.json", out, id), 0, NULL);
}
