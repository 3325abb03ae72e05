#include "toolkit/glibc.h"

#include "base/path.h"
#include "os/files.h"

#define HEADER "include/crt/math_functions.h"
#define MARK "/* Mended by cudactl"

static const char preamble[] =
    MARK " for glibc 2.41 and newer, which declare some of these too. */\n"
         "#if defined(__linux__) && !defined(__CUDACC_RTC__)\n"
         "#include <features.h>\n"
         "#endif\n"
         "#undef __CUDACTL_GLIBC_41\n"
         "#undef __CUDACTL_GLIBC_42\n"
         "#if defined(__cplusplus) && defined(__GLIBC__) && defined(__USE_GNU) && __GLIBC_MINOR__ "
         ">= 41\n"
         "#define __CUDACTL_GLIBC_41 __THROW\n"
         "#else\n"
         "#define __CUDACTL_GLIBC_41\n"
         "#endif\n"
         "#if defined(__cplusplus) && defined(__GLIBC__) && defined(__USE_GNU) && __GLIBC_MINOR__ "
         ">= 42\n"
         "#define __CUDACTL_GLIBC_42 __THROW\n"
         "#else\n"
         "#define __CUDACTL_GLIBC_42\n"
         "#endif\n";

/* Each is the end of a line, so a declaration that NVIDIA has already fixed does not match. */
static const struct {
    const char *declaration, *line_end;
    unsigned glibc; /* the minor version that conflicts */
} edits[] = {
    {" sinpi(double x)", ";", 41},
    {" sinpif(float x)", ";", 41},
    {" cospi(double x)", ";", 41},
    {" cospif(float x)", ";", 41},
    {" rsqrt(double x)", ";", 42},
    {" rsqrtf(float x)", ";", 42},
    {"__func__(double rsqrt(double a)", ");", 42},
    {"__func__(float rsqrtf(float a)", ");", 42},
    {"__func__(double rsqrt(const double a)", ")", 42},
    {"__func__(float rsqrtf(const float a)", ")", 42},
};

static const char *unmended(size_t edit)
{
    return text_format("%s%s\n", edits[edit].declaration, edits[edit].line_end);
}

bool glibc_concerns(const char *path)
{
    return text_ends_with(path, HEADER) || text_ends_with(path, HEADER "pp");
}

/* Adds one line, with its newline if it has one. Returns whether it needed mending. */
static bool add_line(struct buffer *mended, struct span line, const string_list *ends)
{
    for (size_t i = 0; i < ends->count; i++) {
        size_t length = strlen(ends->items[i]);
        if (length <= line.size &&
            memcmp(line.data + line.size - length, ends->items[i], length) == 0) {
            buffer_add(mended, line.data, line.size - length);
            buffer_format(mended, "%s __CUDACTL_GLIBC_%u%s\n", edits[i].declaration, edits[i].glibc,
                          edits[i].line_end);
            return true;
        }
    }
    buffer_add(mended, line.data, line.size);
    return false;
}

const char *glibc_mend(const char *header)
{
    string_list ends = {0};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        LIST_ADD(&ends, unmended(i));
    struct buffer mended = {0};
    bool is_changed = false;
    buffer_add(&mended, preamble, strlen(preamble));
    for (const char *line = header, *next; *line; line = next) {
        next = line + strcspn(line, "\n");
        next += *next == '\n';
        is_changed |= add_line(&mended, (struct span){line, (size_t)(next - line)}, &ends);
    }
    return is_changed ? buffer_text(&mended) : header;
}

bool glibc_is_mended(const struct toolkit *toolkit)
{
    return text_equal(files_head(path_join(toolkit->path, HEADER), strlen(MARK)), MARK);
}

bool glibc_conflicts(const char *toolkit, struct version glibc)
{
    const char *header =
        glibc.part[1] >= edits->glibc ? files_head(path_join(toolkit, HEADER), MIB) : "";
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        if (glibc.part[1] >= edits[i].glibc && strstr(header, unmended(i)))
            return true;
    return false;
}
