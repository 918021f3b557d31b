#include "runtime/cuda/compiler.h"

#include "runtime/base/memory.h"
#include "runtime/base/modes.h"

#include <string.h>

typedef PF_LIST(char *) option_list;
typedef PF_LIST(pf_digest) digest_list;

static const char *const fixed_options[] = {
    /* The CPU's arithmetic, bit for bit. */
    "--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true",
    /* No file in the working folder may stand in for an embedded source. */
    "--no-source-include", "--std=c++17"};

static const pf_nvrtc *calls_of(const pf_compiler *compiler)
{
    pf_stand_in_select(compiler->stand_in);
    return &compiler->calls;
}

static pf_status check(const pf_compiler *compiler, pf_nvrtc_result result, const char *call)
{
    if (result == PF_NVRTC_SUCCESS)
        return PF_OK;
    return PF_FAIL(result == PF_NVRTC_ERROR_OUT_OF_MEMORY ? PF_ERROR_HOST_MEMORY : PF_ERROR_DEVICE,
                   "%s failed with %s", call, calls_of(compiler)->get_error_text(result));
}

static pf_status find_target(const pf_compiler *compiler, const int *targets, int count, int sm)
{
    bool knows_newer = false;
    for (int index = 0; index < count; index++) {
        if (targets[index] == sm)
            return PF_OK;
        knows_newer |= targets[index] > sm;
    }
    const bool dropped = knows_newer && targets[0] > sm;
    return PF_FAIL(PF_ERROR_NO_DEVICE, "NVRTC %d.%d cannot compile for this GPU (sm_%d); %s",
                   compiler->major, compiler->minor, sm,
                   !dropped               ? "install a newer NVRTC"
                   : compiler->major > 12 ? "install NVRTC 12, which still knows older GPUs"
                                          : "the GPU is too old");
}

static pf_status check_target(const pf_compiler *compiler, int sm)
{
    int count = 0;
    int *targets = NULL; /* in ascending order */
    PF_TRY(check(compiler, calls_of(compiler)->count_targets(&count), "nvrtcGetNumSupportedArchs"));
    PF_TRY(PF_NEW(targets, count));
    pf_status status =
        check(compiler, calls_of(compiler)->get_targets(targets), "nvrtcGetSupportedArchs");
    if (status == PF_OK)
        status = find_target(compiler, targets, count, sm);
    pf_free(targets);
    return status;
}

pf_status pf_compiler_accept(pf_compiler *compiler, const pf_compiler_needs *needs)
{
    PF_TRY(check(compiler, calls_of(compiler)->get_version(&compiler->major, &compiler->minor),
                 "nvrtcVersion"));
    if (compiler->major < 12)
        return PF_FAIL(PF_ERROR_NO_DEVICE, "NVRTC %d.%d is too old; install NVRTC 12 or 13",
                       compiler->major, compiler->minor);
    /* A CUBIN loads on any driver of its major release, or a later one. */
    const int driver_major = needs->driver_version / 1000;
    if (driver_major > 0 && driver_major < compiler->major)
        return PF_FAIL(PF_ERROR_NO_DEVICE,
                       "the NVIDIA driver (CUDA %d.%d) is older than NVRTC %d.%d; install NVRTC "
                       "%d, or update the driver",
                       driver_major, needs->driver_version % 1000 / 10, compiler->major,
                       compiler->minor, driver_major);
    return needs->sm > 0 ? check_target(compiler, needs->sm) : PF_OK;
}

pf_status pf_compiler_open_stand_in(pf_compiler *compiler, pf_stand_in *stand_in,
                                    const pf_compiler_needs *needs)
{
    *compiler = (pf_compiler){.calls = *stand_in->nvrtc, .stand_in = stand_in};
    return pf_compiler_accept(compiler, needs);
}

__attribute__((format(printf, 2, 3))) static pf_status add_option(option_list *options,
                                                                  const char *format, ...)
{
    PF_TRY(PF_RESERVE(options, 1));
    va_list arguments;
    va_start(arguments, format);
    const pf_status status = pf_format_list(&options->items[options->count], format, arguments);
    va_end(arguments);
    options->count += status == PF_OK;
    return status;
}

static void free_options(option_list *options)
{
    for (size_t index = 0; index < options->count; index++)
        pf_free(options->items[index]);
    pf_free((void *)options->items);
}

static pf_status list_options(const pf_compiler *compiler, const pf_compilation *compilation,
                              option_list *options)
{
    PF_TRY(add_option(options, "--gpu-architecture=sm_%d", compilation->sm));
    for (size_t index = 0; index < PF_COUNT_OF(fixed_options); index++)
        PF_TRY(add_option(options, "%s", fixed_options[index]));
    /* From 12.9 on, NVRTC has a cache of its own, which would hold a second copy of ours. */
    if (compiler->major > 12 || compiler->minor >= 9)
        PF_TRY(add_option(options, "--no-cache"));
    const char *rest = compilation->variant ? compilation->variant : "";
    for (rest += strspn(rest, " "); *rest; rest += strspn(rest, " ")) {
        const size_t length = strcspn(rest, " ");
        PF_TRY(add_option(options, "-D%.*s", (int)length, rest));
        rest += length;
    }
    return PF_OK;
}

pf_status pf_compiler_describe_options(const pf_compiler *compiler, int sm, char **text)
{
    option_list options = {0};
    pf_status status = list_options(compiler, &(pf_compilation){.sm = sm}, &options);
    *text = NULL;
    for (size_t index = 0; status == PF_OK && index < options.count; index++) {
        char *before = *text;
        status = pf_format(text, "%s%s%s", before ? before : "", before ? " " : "",
                           options.items[index]);
        pf_free(before);
    }
    free_options(&options);
    return status;
}

static pf_status create_program(const pf_compiler *compiler, const pf_compilation *compilation,
                                pf_nvrtc_program *program)
{
    const pf_sources *sources = compilation->sources;
    for (int index = 0; index < sources->count; index++)
        if (strcmp(sources->names[index], compilation->file) == 0)
            return check(compiler,
                         calls_of(compiler)->create_program(program, sources->texts[index],
                                                            compilation->file, sources->count,
                                                            sources->texts, sources->names),
                         "nvrtcCreateProgram");
    return PF_FAIL(PF_ERROR_DEVICE, "%s is not among the embedded kernel sources",
                   compilation->file);
}

static pf_status read_log(const pf_compiler *compiler, pf_nvrtc_program program, char **log)
{
    size_t size = 0;
    PF_TRY(check(compiler, calls_of(compiler)->get_log_size(program, &size),
                 "nvrtcGetProgramLogSize"));
    PF_TRY(PF_NEW(*log, size + 1));
    return check(compiler, calls_of(compiler)->get_log(program, *log), "nvrtcGetProgramLog");
}

static pf_status read_cubin(const pf_compiler *compiler, pf_nvrtc_program program, pf_cubin *cubin)
{
    PF_TRY(check(compiler, calls_of(compiler)->get_cubin_size(program, &cubin->size),
                 "nvrtcGetCUBINSize"));
    cubin->bytes = pf_allocate(cubin->size, 1);
    if (!cubin->bytes)
        return PF_ERROR_HOST_MEMORY;
    return check(compiler, calls_of(compiler)->get_cubin(program, cubin->bytes), "nvrtcGetCUBIN");
}

/* Warnings can fill a message before the first error comes. */
static const char *from_first_error(const char *log)
{
    const char *start = strstr(log, "error");
    while (start && start > log && start[-1] != '\n')
        start--;
    return start ? start : log;
}

static pf_status build(const pf_compiler *compiler, const pf_compilation *compilation,
                       const option_list *options, pf_nvrtc_program program, char **log)
{
    const pf_nvrtc_result result = calls_of(compiler)->compile(program, (int)options->count,
                                                               (const char *const *)options->items);
    const pf_status logged = read_log(compiler, program, log);
    if (result == PF_NVRTC_SUCCESS)
        return logged;
    const pf_status status = check(compiler, result, "nvrtcCompileProgram");
    pf_set_error("%s on %s (%s) for sm_%d:\n%s", pf_last_error(), compilation->file,
                 compilation->variant ? compilation->variant : "", compilation->sm,
                 logged == PF_OK ? from_first_error(*log) : "its log cannot be read");
    return status;
}

pf_status pf_compile(const pf_compiler *compiler, const pf_compilation *compilation,
                     pf_cubin *cubin, char **log)
{
    const pf_modes caller = pf_modes_enter();
    option_list options = {0};
    pf_nvrtc_program program = NULL;
    char *report = NULL;
    *cubin = (pf_cubin){0};
    pf_status status = list_options(compiler, compilation, &options);
    if (status == PF_OK && log)
        status = add_option(&options, "--ptxas-options=-v");
    if (status == PF_OK)
        status = create_program(compiler, compilation, &program);
    if (status == PF_OK)
        status = build(compiler, compilation, &options, program, &report);
    if (status == PF_OK)
        status = read_cubin(compiler, program, cubin);
    if (status != PF_OK) {
        pf_free(cubin->bytes);
        *cubin = (pf_cubin){0};
    }
    if (log)
        *log = status == PF_OK ? report : NULL;
    if (!log || status != PF_OK)
        pf_free(report);
    if (program)
        (void)calls_of(compiler)->destroy_program(&program);
    free_options(&options);
    pf_modes_leave(&caller);
    return status;
}

static pf_status add_digest(digest_list *parts, const void *data, size_t bytes)
{
    pf_digest digest;
    PF_TRY(pf_sha256(data, bytes, &digest));
    return PF_APPEND(parts, digest);
}

static pf_status add_text_digest(digest_list *parts, const char *text)
{
    return add_digest(parts, text, strlen(text));
}

/* Each part is digested alone, so that no text can run into its neighbour. */
static pf_status digest_parts(const pf_compiler *compiler, const pf_compilation *compilation,
                              const option_list *options, digest_list *parts)
{
    const pf_sources *sources = compilation->sources;
    const int numbers[] = {compiler->major, compiler->minor, sources->count};
    PF_TRY(add_digest(parts, numbers, sizeof numbers));
    PF_TRY(add_text_digest(parts, compilation->file));
    for (int index = 0; index < sources->count; index++) {
        PF_TRY(add_text_digest(parts, sources->names[index]));
        PF_TRY(add_text_digest(parts, sources->texts[index]));
    }
    for (size_t index = 0; index < options->count; index++)
        PF_TRY(add_text_digest(parts, options->items[index]));
    return PF_OK;
}

pf_status pf_compilation_key(const pf_compiler *compiler, const pf_compilation *compilation,
                             pf_digest *key)
{
    option_list options = {0};
    digest_list parts = {0};
    pf_status status = list_options(compiler, compilation, &options);
    if (status == PF_OK)
        status = digest_parts(compiler, compilation, &options, &parts);
    if (status == PF_OK)
        status = pf_sha256(parts.items, parts.count * sizeof *parts.items, key);
    pf_free(parts.items);
    free_options(&options);
    return status;
}
