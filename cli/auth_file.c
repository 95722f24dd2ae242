#include "auth_file.h"

#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LARGEST_FILE = 16384 };

enum field { USER, PASSWORD, SASL, TLS_CA, TLS_CERTIFICATE, TLS_KEY, TLS_KEY_PASSWORD, FIELDS };

static const char *const field_names[FIELDS] = {
    "user", "password", "sasl", "tls-ca", "tls-certificate", "tls-key", "tls-key-password"};

struct auth_file {
    const char *path;
    zkl_config *config;
    int line;
    const char *fields[FIELDS];
    char text[LARGEST_FILE + 1];
};

static int refuse_line(const struct auth_file *file, const char *problem)
{
    return fail(EXIT_CONFIGURATION, "%s, line %d: %s", file->path, file->line, problem);
}

static int refuse_file(const struct auth_file *file, const char *problem)
{
    return fail(EXIT_CONFIGURATION, "%s: %s", file->path, problem);
}

static int load(struct auth_file *file)
{
    FILE *stream = fopen(file->path, "re");
    size_t size = stream ? fread(file->text, 1, sizeof file->text, stream) : 0;
    int error = !stream || ferror(stream) ? errno : 0;

    if (stream)
        fclose(stream);
    if (error != 0)
        return fail(EXIT_CONFIGURATION,
                    "cannot read the auth file %s: %s; check --auth-file or ZKLOCK_AUTH_FILE",
                    file->path, strerror(error));
    if (size > LARGEST_FILE || memchr(file->text, '\0', size))
        return refuse_file(file, "this is not a short text file; save it as UTF-8, with lines "
                                 "such as user=NAME and password=SECRET");
    return 0;
}

static char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

static bool is_quoted(const char *value)
{
    size_t length = strlen(value);

    return length >= 2 && strchr("\"'", *value) && value[length - 1] == *value;
}

static bool may_end_in_comment(const char *value)
{
    for (const char *blank = value; (blank = strpbrk(blank, " \t")); blank++) {
        if (blank[1] == '#' || blank[1] == ';')
            return true;
    }
    return false;
}

/* It comes with text that is pasted from a web page, and looks like the space that we drop. */
static bool has_no_break_space_at_edge(const char *value)
{
    static const char space[] = "\xc2\xa0";
    size_t size = strlen(space);
    size_t length = strlen(value);

    return length >= size &&
           (memcmp(value, space, size) == 0 || memcmp(value + length - size, space, size) == 0);
}

static enum field field_named(const char *name)
{
    enum field field = USER;

    while (field < FIELDS && strcasecmp(name, field_names[field]) != 0)
        field++;
    return field;
}

static int set_field(struct auth_file *file, enum field field, const char *value)
{
    if (file->fields[field])
        return refuse_line(file, "this was already given above; keep one of the two");
    if (*value == '\0')
        return refuse_line(file, "the value is empty; fill it in, or remove the line");
    file->fields[field] = value;
    return 0;
}

static int read_setting(struct auth_file *file, const char *name, const char *value)
{
    if (strcasecmp(name, "acl") == 0)
        return zkl_config_add_acl(file->config, value) == ZKL_OK
                   ? 0
                   : refuse_line(file, "this is no ACL entry; write it like acl=world:anyone:r");
    if (field_named(name) == FIELDS)
        return refuse_line(file, "unknown setting; use user, password, sasl, acl, tls-ca, "
                                 "tls-certificate, tls-key or tls-key-password");
    return set_field(file, field_named(name), value);
}

/* ZooKeeper accepts any pair as a new identity, so a line that probably means something else must
 * not pass for one. "user" is a likely name, unlike those of the other settings. */
static bool is_ambiguous_pair(const char *user, const char *password)
{
    enum field field = field_named(user);
    bool is_keyword = (field != USER && field != FIELDS) || strcasecmp(user, "acl") == 0 ||
                      strcasecmp(user, "digest") == 0;

    return is_keyword || strpbrk(user, " \t\"';") || isspace((unsigned char)*password) ||
           is_quoted(password);
}

/* USER:PASSWORD, as zkCli's addauth takes it. */
static int read_pair(struct auth_file *file, const char *user, const char *password)
{
    if (is_ambiguous_pair(user, password))
        return refuse_line(file, "this is ambiguous; write each setting as NAME=VALUE, such as "
                                 "user=NAME and password=SECRET on two lines");
    int status = set_field(file, USER, user);
    return status != 0 ? status : set_field(file, PASSWORD, password);
}

static int read_line(struct auth_file *file, char *line)
{
    char *separator = strpbrk(line, "=:");

    if (*line == '\0' || *line == '#')
        return 0;
    if (!separator)
        return refuse_line(file, "this is no setting; write NAME=VALUE, or USER:PASSWORD");
    bool pair = *separator == ':';
    *separator = '\0';
    char *value = pair ? separator + 1 : trim(separator + 1);
    if (!pair && is_quoted(value)) {
        value[strlen(value) - 1] = '\0';
        value++;
    } else if (may_end_in_comment(value)) {
        return refuse_line(file, "this may end in a comment; give a comment its own line, or write "
                                 "NAME=\"VALUE\"");
    } else if (has_no_break_space_at_edge(value)) {
        return refuse_line(file, "there is a no-break space beside the value; type the line again");
    }
    return pair ? read_pair(file, line, value) : read_setting(file, trim(line), value);
}

static int read_lines(struct auth_file *file)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    char *rest = file->text;
    int status = 0;

    if (strncmp(rest, byte_order_mark, strlen(byte_order_mark)) == 0)
        rest += strlen(byte_order_mark);
    const char *line_end = strchr(rest, '\n') ? "\n" : "\r";
    for (file->line = 1; rest && status == 0; file->line++)
        status = read_line(file, trim(strsep(&rest, line_end)));
    return status;
}

static int check_fields(const struct auth_file *file)
{
    const char *const *fields = file->fields;
    bool tls = fields[TLS_CERTIFICATE] || fields[TLS_KEY] || fields[TLS_KEY_PASSWORD];

    if (!fields[USER] != !fields[PASSWORD])
        return refuse_file(file, "user and password go together; add the one that is missing");
    if (tls && !fields[TLS_CA])
        return refuse_file(file, "TLS needs the authority that vouches for the servers; add "
                                 "tls-ca=FILE");
    if (!fields[USER] && !fields[SASL] && !fields[TLS_CA])
        return refuse_file(file, "there are no credentials in it; add user=NAME and "
                                 "password=SECRET on two lines");
    return 0;
}

/* A relative name starts at the auth file, so that it means the same under cron. */
static char *locate(const struct auth_file *file, enum field field)
{
    const char *name = file->fields[field];

    if (!name)
        return NULL;
    if (*name == '/')
        return formatted("%s", name);
    char *own_path = realpath(file->path, NULL);
    char *located = formatted("%s/%s", own_path ? dirname(own_path) : ".", name);
    free(own_path);
    return located;
}

static int set_tls(const struct auth_file *file)
{
    char *authority = locate(file, TLS_CA);
    char *certificate = locate(file, TLS_CERTIFICATE);
    char *key = locate(file, TLS_KEY);
    int result = zkl_config_set_tls(file->config, authority, certificate, key,
                                    file->fields[TLS_KEY_PASSWORD]);

    free(authority);
    free(certificate);
    free(key);
    return result;
}

static int configure(const struct auth_file *file)
{
    const char *const *fields = file->fields;
    int result = fields[TLS_CA] ? set_tls(file) : ZKL_OK;

    if (result == ZKL_OK && fields[SASL])
        result = zkl_config_set_sasl(file->config, fields[SASL], fields[USER], fields[PASSWORD]);
    else if (result == ZKL_OK && fields[USER])
        result = zkl_config_set_digest(file->config, fields[USER], fields[PASSWORD]);
    if (result == ZKL_EINVAL)
        return refuse_file(file, zkl_error_detail());
    return result == ZKL_OK ? 0 : fail_library(result);
}

int auth_file_apply(const char *path, zkl_config *config)
{
    struct auth_file file = {.path = path, .config = config};
    int status = load(&file);

    if (status == 0)
        status = read_lines(&file);
    if (status == 0)
        status = check_fields(&file);
    if (status == 0)
        status = configure(&file);
    explicit_bzero(file.text, sizeof file.text);
    return status;
}
