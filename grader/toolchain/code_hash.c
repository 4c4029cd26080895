#include "grader/toolchain/code_hash.h"

#include <elf.h>
#include <inttypes.h>

#include "common/files.h"

struct elf_file {
    const char *bytes;
    size_t size_bytes;
    Elf64_Ehdr header;
};

static bool lies_within(const struct elf_file *file, uint64_t offset, uint64_t size_bytes) {
    return offset <= file->size_bytes && size_bytes <= file->size_bytes - offset;
}

// Reads a section's header. Returns false if the section's bytes are not in the file.
static bool read_section(Elf64_Shdr *out, const struct elf_file *file, size_t index) {
    const uint64_t offset = file->header.e_shoff + index * sizeof *out;
    if (!lies_within(file, offset, sizeof *out))
        return false;
    memcpy(out, file->bytes + offset, sizeof *out);
    return out->sh_type != SHT_NOBITS && lies_within(file, out->sh_offset, out->sh_size);
}

static uint64_t hash_bytes(const char *bytes, size_t size_bytes) {
    g_autofree char *hash =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size_bytes);
    hash[CODE_HASH_BYTES - 1] = '\0';
    return g_ascii_strtoull(hash, NULL, 16);
}

// Returns the hash of a section of code, or the sum of the hashes of a section's constants. Each
// function has its own section, and all hashes are summed, so order does not matter. Returns 0 for
// other sections, and for the empty kernel that CUB's headers add to every file.
static uint64_t hash_section(const struct elf_file *file, const Elf64_Shdr *section,
                             const char *name) {
    const char *bytes = file->bytes + section->sh_offset;
    if (section->sh_flags & SHF_EXECINSTR)
        return section->sh_size == 0 || strstr(name, "EmptyKernel")
                   ? 0
                   : hash_bytes(bytes, section->sh_size);
    uint64_t sum = 0;
    const uint64_t entry_bytes = g_str_has_prefix(name, ".rodata.cst") ? section->sh_entsize : 0;
    for (uint64_t i = 0; entry_bytes > 0 && i < section->sh_size / entry_bytes; i++)
        sum += hash_bytes(bytes + i * entry_bytes, entry_bytes);
    return sum;
}

// Returns the sum of the hashes of an ELF file's sections, or 0 if it has no code. A submission
// controls the contents, so nothing in them is trusted. A NUL must follow the last byte, to end any
// unterminated name.
static uint64_t hash_elf(const char *bytes, size_t size_bytes) {
    struct elf_file file = {bytes, .size_bytes = size_bytes};
    Elf64_Shdr names, section;
    if (size_bytes < sizeof file.header)
        return 0;
    memcpy(&file.header, bytes, sizeof file.header);
    if (!read_section(&names, &file, file.header.e_shstrndx))
        return 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < file.header.e_shnum; i++)
        if (read_section(&section, &file, i) && section.sh_name < names.sh_size)
            sum += hash_section(&file, &section, bytes + names.sh_offset + section.sh_name);
    return sum;
}

bool code_hash_write(const char *folder, const char *name, GError **error) {
    size_t size_bytes = 0;
    g_autofree char *bytes = read_in(folder, name, &size_bytes, NULL);
    const uint64_t sum = bytes ? hash_elf(bytes, size_bytes) : 0;
    g_autofree char *text = g_strdup_printf("%016" PRIx64, sum);
    return sum == 0 || write_privately(folder, CODE_HASH_FILE, text, error);
}

void code_hash_read(char out[CODE_HASH_BYTES], const char *folder) {
    g_autofree char *text = read_in(folder, CODE_HASH_FILE, NULL, NULL);
    g_strlcpy(out, text ? text : "", CODE_HASH_BYTES);
}

bool code_hash_is(const char *folder, const char *hash) {
    char own[CODE_HASH_BYTES];
    code_hash_read(own, folder);
    return strcmp(own, hash) == 0;
}
