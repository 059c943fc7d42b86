#include "catalogs/imports.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_paths(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Takes the path over. */
static void push(struct imports *imports, char *path)
{
    memory_check(tsearch(path, &imports->seen, compare_paths));
    imports->chain[imports->depth++] = path;
}

/* Cuts the last part off an absolute path, unless only "/" would be left. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return false;
    *slash = '\0';
    return true;
}

void imports_start(struct imports *imports, const char *path, unsigned levels_up)
{
    char *real = realpath(path, NULL);
    real = real ? real : text_copy(path);
    *imports = (struct imports){.tree = text_copy(real)};
    for (unsigned i = 0; i <= levels_up; i++)
        go_up(imports->tree);
    push(imports, real);
}

void imports_end(struct imports *imports)
{
    tdestroy(imports->seen, free);
    free(imports->tree);
    *imports = (struct imports){0};
}

static bool is_in_tree(const struct imports *imports, const char *path)
{
    return text_starts_with(path, imports->tree) && strchr("/", path[strlen(imports->tree)]);
}

static char *find(const struct imports *imports, const char *name)
{
    char *folder = text_copy(imports->chain[imports->depth - 1]);
    char *real = NULL;
    while (!real && go_up(folder) && is_in_tree(imports, folder)) {
        char *path = name[0] == '/' ? text_copy(name) : text_format("%s/%s", folder, name);
        real = realpath(path, NULL);
        free(path);
    }
    free(folder);
    return real;
}

static bool may_follow(const struct imports *imports, const char *name, const char *real,
                       struct error *error)
{
    if (!real)
        return error_set(error, ERROR_FAILED, "%s is missing", name);
    if (!is_in_tree(imports, real))
        return error_set(error, ERROR_FAILED, "%s is outside the catalog's own tree, %s", name,
                         imports->tree);
    for (size_t i = 0; i < imports->depth; i++) {
        if (text_is(imports->chain[i], real))
            return error_set(error, ERROR_FAILED, "%s leads back to itself, in a cycle", name);
    }
    return imports->depth <= LIMIT_NESTING ||
           error_set(error, ERROR_FAILED, "%s is past the limit of %d nested files", name,
                     LIMIT_NESTING);
}

enum import_result imports_enter(struct imports *imports, const char *name,
                                 struct document *document, struct error *error)
{
    char *real = find(imports, name);
    enum import_result result = IMPORT_FAILED;
    if (may_follow(imports, name, real, error)) {
        if (tfind(real, &imports->seen, compare_paths))
            result = IMPORT_REPEATED;
        else if (document_open(document, real, error))
            result = IMPORT_OPENED;
    }
    if (result == IMPORT_OPENED)
        push(imports, real);
    else
        free(real);
    return result;
}

void imports_leave(struct imports *imports, struct document *document)
{
    imports->depth--;
    document_close(document);
}
