#include "io/checkpoint/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define MAGIC "patchflow checkpoint\n"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum { DIGEST_DIGITS = PF_HASH_TEXT_SIZE - 1, DIGEST_LINE = DIGEST_DIGITS + 1 };

/* The seal and the contents both end in a line with the digest of all before it. */
static pf_status digest_line(const char *text, size_t size, char line[DIGEST_LINE])
{
    pf_digest digest;
    PF_TRY(pf_sha256(text, size - DIGEST_LINE, &digest));
    pf_digest_to_hex(&digest, line);
    line[DIGEST_DIGITS] = '\n';
    return PF_OK;
}

static pf_status check_digest_line(const char *text, size_t size, const char *part)
{
    char line[DIGEST_LINE];
    PF_TRY(digest_line(text, size, line));
    if (memcmp(line, text + size - DIGEST_LINE, DIGEST_LINE) != 0)
        return PF_FAIL(PF_ERROR_DAMAGED, "%s does not match its checksum", part);
    return PF_OK;
}

/* Reads `label` and a number, and moves on. After a failure the cursor is NULL. */
static uint64_t take_number(const char **cursor, const char *label)
{
    if (!*cursor || strncmp(*cursor, label, strlen(label)) != 0) {
        *cursor = NULL;
        return 0;
    }
    const char *start = *cursor + strlen(label);
    char *end = NULL;
    const uint64_t number = strtoull(start, &end, 10);
    *cursor = end > start ? end : NULL;
    return number;
}

pf_status pf_seal_write(const pf_seal *seal, char bytes[PF_SEAL_BYTES])
{
    memset(bytes, 0, PF_SEAL_BYTES);
    (void)snprintf(bytes, PF_SEAL_BYTES,
                   MAGIC "format %" PRIu64 "\nbytes %" PRIu64 "\ncontents %" PRIu64 "\n",
                   seal->format, seal->file_bytes, seal->contents_offset);
    return digest_line(bytes, PF_SEAL_BYTES, bytes + PF_SEAL_BYTES - DIGEST_LINE);
}

pf_status pf_seal_read(pf_seal *seal, const char bytes[PF_SEAL_BYTES])
{
    if (memcmp(bytes, MAGIC, strlen(MAGIC)) != 0)
        return PF_FAIL(PF_ERROR_DAMAGED, "it does not start as a patchflow checkpoint does");
    PF_TRY(check_digest_line(bytes, PF_SEAL_BYTES, "its header"));
    char text[PF_SEAL_BYTES + 1] = "";
    memcpy(text, bytes, PF_SEAL_BYTES);
    const char *cursor = text;
    seal->format = take_number(&cursor, MAGIC "format ");
    seal->file_bytes = take_number(&cursor, "\nbytes ");
    seal->contents_offset = take_number(&cursor, "\ncontents ");
    if (seal->format > PF_CHECKPOINT_FORMAT || (cursor && seal->format > 0))
        return PF_OK;
    return PF_FAIL(PF_ERROR_DAMAGED, "its header is malformed");
}

pf_dataset_path pf_dataset_path_of(int level, const char *name)
{
    pf_dataset_path path;
    if (level == PF_SHARED_LEVEL)
        (void)snprintf(path.text, sizeof path.text, "/shared/%s", name);
    else
        (void)snprintf(path.text, sizeof path.text, "/level_%d/%s", level, name);
    for (char *letter = path.text; *letter; letter++)
        if (!strchr(NAME_LETTERS "/", *letter))
            *letter = '_';
    return path;
}

static size_t write_entry(const pf_entry *entry, char *line, size_t room)
{
    return (size_t)snprintf(
        line, room, "%64s %16" PRIu64 " %16" PRIu64 " %4" PRIu64 " %" PRIu64 " %20" PRIu64 " %s\n",
        entry->digest, entry->offset, entry->bytes, entry->components, entry->value_size,
        entry->signature, entry->path.text);
}

size_t pf_contents_bytes(const pf_entries *entries)
{
    size_t bytes = DIGEST_LINE;
    for (size_t k = 0; k < entries->count; k++)
        bytes += write_entry(&entries->items[k], NULL, 0);
    return bytes;
}

pf_status pf_contents_write(const pf_entries *entries, char **text)
{
    const size_t size = pf_contents_bytes(entries);
    PF_TRY(PF_NEW(*text, size + 1));
    size_t used = 0;
    for (size_t k = 0; k < entries->count; k++)
        used += write_entry(&entries->items[k], *text + used, size - used);
    return digest_line(*text, size, *text + used);
}

/* Returns the next line, or NULL. */
static const char *read_entry(pf_entry *entry, const char *line)
{
    if (strspn(line, "0123456789abcdef") != DIGEST_DIGITS)
        return NULL;
    memcpy(entry->digest, line, DIGEST_DIGITS);
    const char *cursor = line + DIGEST_DIGITS;
    entry->offset = take_number(&cursor, " ");
    entry->bytes = take_number(&cursor, " ");
    entry->components = take_number(&cursor, " ");
    entry->value_size = take_number(&cursor, " ");
    entry->signature = take_number(&cursor, " ");
    if (!cursor || *cursor++ != ' ')
        return NULL;
    const size_t length = strspn(cursor, NAME_LETTERS "/");
    if (length >= sizeof entry->path.text || cursor[length] != '\n')
        return NULL;
    memcpy(entry->path.text, cursor, length);
    return cursor + length + 1;
}

pf_status pf_contents_read(pf_entries *entries, const char *text, size_t size, uint64_t end)
{
    if (size < DIGEST_LINE)
        return PF_FAIL(PF_ERROR_DAMAGED, "its table of contents is missing");
    PF_TRY(check_digest_line(text, size, "its table of contents"));
    uint64_t covered = 0;
    for (const char *line = text; line < text + size - DIGEST_LINE;) {
        pf_entry entry = {0};
        line = read_entry(&entry, line);
        if (!line || entry.offset != covered || entry.bytes > end - covered)
            return PF_FAIL(PF_ERROR_DAMAGED, "line %zu of its table of contents is malformed",
                           entries->count + 1);
        covered += entry.bytes;
        PF_TRY(PF_APPEND(entries, entry));
    }
    return covered == end ? PF_OK
                          : PF_FAIL(PF_ERROR_DAMAGED, "its table of contents is incomplete");
}

bool pf_is_attachment_name(const char *name)
{
    const size_t length = strspn(name, NAME_LETTERS);
    return length > 0 && length <= PF_MAX_ATTACHMENT_NAME && name[length] == '\0' && name[0] != '.';
}
