#include "cli/manifest/facts.h"

#include "cli/document.h"
#include "kernels_src/sources.h"
#include "runtime/base/files.h"
#include "runtime/base/memory.h"
#include "runtime/base/pool.h"
#include "runtime/base/sha256.h"

#include <dirent.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16 };

typedef struct {
    char *path;
    uint64_t bytes;
    bool wanted;
    char sha256[PF_HASH_TEXT_SIZE]; /* "" if unknown */
} listed_file;

typedef PF_LIST(listed_file) file_list;

static EVP_MD_CTX *start_digest(void)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    if (context != NULL && EVP_DigestInit_ex(context, EVP_sha256(), NULL))
        return context;
    EVP_MD_CTX_free(context);
    return NULL;
}

static void end_digest(EVP_MD_CTX *context, bool whole, char sha256[PF_HASH_TEXT_SIZE])
{
    pf_digest digest;
    if (whole && EVP_DigestFinal_ex(context, digest.bytes, NULL))
        pf_digest_to_hex(&digest, sha256);
    EVP_MD_CTX_free(context);
}

static void digest_file(const char *path, char sha256[PF_HASH_TEXT_SIZE])
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    unsigned char piece[READ_BYTES];
    EVP_MD_CTX *context = start_digest();
    ssize_t size = -1;
    while (context != NULL && (size = read(file, piece, sizeof piece)) > 0 &&
           EVP_DigestUpdate(context, piece, (size_t)size))
        continue;
    end_digest(context, size == 0, sha256);
    (void)close(file);
}

static void digest_range(const void *context, int64_t first, int64_t end)
{
    listed_file *files = ((const file_list *)context)->items;
    for (int64_t index = first; index < end; index++)
        if (files[index].wanted)
            digest_file(files[index].path, files[index].sha256);
}

static void digest_all(const file_list *files)
{
    pf_pool *pool = NULL;
    const int64_t count = (int64_t)files->count;
    if (count > 1 && pf_pool_create(&pool, (int)MIN(count, pf_pool_default_threads())) == PF_OK)
        pf_pool_run(pool, count, 1, digest_range, files);
    else
        digest_range(files, 0, count);
    pf_pool_destroy(pool);
}

static json_t *describe(const char *path, uint64_t bytes, const char *sha256)
{
    return json_pack("{so sI so}", "path", document_text(path), "bytes", (json_int_t)bytes,
                     "sha256", document_text(sha256[0] != '\0' ? sha256 : NULL));
}

/* A pipe cannot be read a second time, so only regular files are listed. */
static pf_status add_file(file_list *files, const char *path)
{
    struct stat found;
    if (stat(path, &found) != 0 || !S_ISREG(found.st_mode))
        return PF_OK;
    PF_TRY(PF_APPEND(files, (listed_file){.bytes = (uint64_t)found.st_size}));
    return pf_format(&files->items[files->count - 1].path, "%s", path);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static pf_status add_output(file_list *files, const char *folder, const char *name)
{
    char path[PATH_MAX];
    char inner[PATH_MAX];
    struct dirent **entries = NULL;
    PF_TRY(pf_path_join(path, folder, name));
    pf_status status = add_file(files, path);
    const int count = scandir(path, &entries, is_visible, alphasort);
    for (int index = 0; index < count; index++) {
        if (status == PF_OK)
            status = pf_path_join(inner, path, entries[index]->d_name);
        if (status == PF_OK)
            status = add_file(files, inner);
        free(entries[index]);
    }
    free((void *)entries);
    return status;
}

/* Releases the list. Paths lose their first `skipped` characters. */
static json_t *describe_all(file_list *files, pf_status status, size_t skipped, uint64_t most_bytes)
{
    for (size_t index = 0; index < files->count; index++) {
        listed_file *file = &files->items[index];
        file->wanted = status == PF_OK && file->bytes <= most_bytes;
        most_bytes -= file->wanted ? file->bytes : 0;
    }
    digest_all(files);
    json_t *list = status == PF_OK ? json_array() : NULL;
    for (size_t index = 0; index < files->count; index++) {
        const listed_file *file = &files->items[index];
        if (list != NULL)
            list = document_append(list, describe(file->path + skipped, file->bytes, file->sha256));
        pf_free(file->path);
    }
    pf_free(files->items);
    return list;
}

json_t *digests_of_inputs(const char *const *paths)
{
    file_list files = {0};
    pf_status status = PF_OK;
    for (; status == PF_OK && paths != NULL && *paths != NULL; paths++)
        status = add_file(&files, *paths);
    return describe_all(&files, status, 0, UINT64_MAX);
}

json_t *digests_of_outputs(const char *folder, const char *const *names, uint64_t most_bytes)
{
    file_list files = {0};
    char prefix[PATH_MAX];
    pf_status status = pf_path_join(prefix, folder, "");
    for (; status == PF_OK && *names != NULL; names++)
        status = add_output(&files, folder, *names);
    return describe_all(&files, status, strlen(prefix), most_bytes);
}

/* The link leads to the bytes that are running, even after a rebuild has replaced them. */
json_t *digest_of_program(void)
{
    static const char running[] = "/proc/self/exe";
    char path[PATH_MAX] = "";
    char sha256[PF_HASH_TEXT_SIZE] = "";
    struct stat found;
    if (stat(running, &found) != 0 || readlink(running, path, sizeof path - 1) < 0)
        return json_null();
    digest_file(running, sha256);
    return describe(path, (uint64_t)found.st_size, sha256);
}

json_t *digest_of_kernel_source(void)
{
    char sha256[PF_HASH_TEXT_SIZE] = "";
    uint64_t bytes = 0;
    EVP_MD_CTX *context = start_digest();
    bool whole = context != NULL;
    for (int index = 0; index < pf_source_count; index++) {
        const size_t size = strlen(pf_source_texts[index]);
        whole = whole && EVP_DigestUpdate(context, pf_source_texts[index], size);
        bytes += size;
    }
    end_digest(context, whole, sha256);
    return describe("kernels_src", bytes, sha256);
}
