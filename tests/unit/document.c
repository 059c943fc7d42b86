/* The step before the parsers, and the XML, JSON and import helpers that follow it. */
#include "catalogs/document.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "catalogs/imports.h"
#include "catalogs/json.h"
#include "catalogs/xml.h"
#include "tests/support/sandbox.h"

static struct document open_text(const char *text)
{
    struct document document;
    assert_true(document_open(&document, sandbox_write("file", text), &(struct error){0}));
    return document;
}

static void removes_what_copying_added(void **state)
{
    (void)state;
    static const struct {
        const char *saved, *clean;
        enum document_syntax syntax;
    } cases[] = {
        {"\xef\xbb\xbf{\r\n\"a\":\xc2\xa0\"b\"\r\n}\r\n", "{\n\"a\": \"b\"\n}", DOCUMENT_JSON},
        {"[raw] {draft}\n# Title\n[\n{}]\nNext > [1]\n", "\n\n[\n{}]", DOCUMENT_JSON},
        {"1\n2\n3\n|\n{\"a\": \"}\"}\n|", "\n\n\n\n{\"a\": \"}\"}", DOCUMENT_JSON},
        {"top\n1*ab Ann[\n2*ab Ann  {}\n3*ab Ann]\n4", "\n[\n  {}\n]", DOCUMENT_JSON},
        {"177ab Ann[\n277ab Ann{}\n377ab Ann]\n", "[\n{}\n]", DOCUMENT_JSON},
        {"     1\t{\"a\": 1}\n", "{\"a\": 1}", DOCUMENT_JSON},
        {"[\n1,\n2,\n3\n]", "[\n1,\n2,\n3\n]", DOCUMENT_JSON},
        {"{}\n\"Thanks\" for reading", "{}", DOCUMENT_JSON},
        {"{}\n\"a\": 1}", "{}\n\"a\": 1}", DOCUMENT_JSON},
        {"{}\nand\n{}\n", "{}\nand\n{}\n", DOCUMENT_JSON},
        {"<me@example.org>\n<a\nb='1'/>\nQ&A << back >\n", "\n<a\nb='1'/>", DOCUMENT_XML},
        {" 9 <a>\n10 <b/>\n11\n12 </a>\n", "<a>\n<b/>\n\n</a>", DOCUMENT_XML},
        {"1: event:0x1\n2: event:0x2\n", "event:0x1\nevent:0x2\n", DOCUMENT_LINES},
        {"name:m\r\t1 one\r\t2 two\r", "name:m\n\t1 one\n\t2 two\n", DOCUMENT_LINES},
        {"", "", DOCUMENT_LINES},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct document document = open_text(cases[i].saved);
        assert_string_equal(document.text, cases[i].clean);
        assert_int_equal(document.size, strlen(cases[i].clean));
        assert_int_equal(document.syntax, cases[i].syntax);
        document_close(&document);
    }
}

static void names_utf16(void **state)
{
    (void)state;
    struct error error;
    const char *path = sandbox_write_bytes("wide", "\xff\xfe[\0]\0", 6);
    assert_false(document_open(&(struct document){0}, path, &error));
    assert_contains(error.text, "UTF-16");
}

static const char *failure_of(const char *text)
{
    struct document document = open_text(text);
    struct error error;
    assert_false(document.syntax == DOCUMENT_XML
                     ? xml_parse(&(struct xml){0}, &document, &error)
                     : json_parse(&(struct json){0}, &document, &error));
    document_close(&document);
    return testing_format("%s", error.text);
}

static void every_cut_is_called_one(void **state)
{
    (void)state;
    static const char *const wholes[] = {
        "<?xml version=\"1.0\"?>\n<a b=\"&lt;\">\n<!-- c -->\n<d e='f'/>\n</a>",
        "[\n{\"a\": [-1.5e3, true, \"b\\n\"]},\n{}\n]"};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        for (int length = i ? 1 : 23; wholes[i][length]; length++)
            assert_contains(failure_of(testing_format("%.*s", length, wholes[i])), "cut off");
    }
}

static void errors_give_line_and_cause(void **state)
{
    (void)state;
    assert_contains(failure_of("title\n<a>\n<b></c>\n</a>"), "file:3: not valid XML");
    assert_contains(failure_of("<b/>\n</a>\n<c/>"), "file:2: not valid XML: </a> closes nothing");
    assert_contains(failure_of("<a\nb='\xe9'/>"), "UTF-8");
    assert_contains(failure_of("<!DOCTYPE a [\n<!ENTITY e 'x'>]><a>&e;</a>"), "file:2: declares");
    assert_contains(failure_of("<!DOCTYPE a [<!ENTITY e SYSTEM 'file'>]><a>&e;</a>"), "entity 'e'");
    assert_contains(failure_of("title\n[\n1,\n]"), "file:4: not valid JSON");
    assert_contains(failure_of("[\n\"\xe9\"]"), "file:2: not UTF-8");
    assert_contains(failure_of("},\n{},\n{}]"), "file:2: not valid JSON");
}

static void xml_keeps_lines_and_attributes(void **state)
{
    (void)state;
    enum { GAP = 70000 };
    char *gap = memset(memory_new(GAP + 1, 1), '\n', GAP);
    struct document document =
        open_text(testing_format("title\n<?xml version='1.0' encoding='ISO-8859-1'?>\n"
                                 "<a n=' 0X1f '\n t='\xe9&amp;' e=''/>%s<b/>",
                                 gap));
    free(gap);
    struct xml xml;
    assert_true(xml_parse(&xml, &document, &(struct error){0}));
    const xmlNode *first = xml_first(xml.top, NULL);
    uint64_t number = 0;
    assert_true(xml_u64(first, "n", &number));
    assert_int_equal(number, 31);
    assert_false(xml_u64(first, "t", &number));
    assert_string_equal(xml_attribute(first, "t"), "\xc3\xa9&");
    assert_string_equal(xml_attribute(first, "e"), "");
    assert_null(xml_attribute(first, "missing"));
    assert_int_equal(xml_line(first), 3);
    assert_int_equal(xml_line(xml_next(first, "b")), 4 + GAP);
    xml_free(&xml);
    document_close(&document);

    document = open_text("<!-- note -->\n<!DOCTYPE a SYSTEM 'a.dtd'>\n<a/>");
    assert_true(xml_parse(&xml, &document, &(struct error){0}));
    assert_int_equal(xml_line(xml_first(xml.top, "a")), 3);
    xml_free(&xml);
    document_close(&document);
}

static void json_keeps_lines_past_repeated_keys(void **state)
{
    (void)state;
    struct document document =
        open_text("title\n{\"a\": [1, {}],\n\"a\": [\n\"0x10\"],\n\"b\\\"\": -1, \"c\": 2.0}");
    struct json json;
    assert_true(json_parse(&json, &document, &(struct error){0}));
    const json_t *item = json_array_get(json_object_get(json.root, "a"), 0);
    const json_t *negative = json_object_get(json.root, "b\"");
    assert_int_equal(json_line(&json, json.root), 2);
    assert_int_equal(json_line(&json, item), 4);
    assert_int_equal(json_line(&json, negative), 5);
    uint64_t number = 0;
    assert_true(json_to_u64(item, &number));
    assert_int_equal(number, 16);
    assert_true(json_to_u64(json_object_get(json.root, "c"), &number));
    assert_int_equal(number, 2);
    assert_false(json_to_u64(negative, &number));
    json_close(&json);
    document_close(&document);
}

static void assert_refused(struct imports *imports, const char *name, const char *cause)
{
    struct error error;
    assert_int_equal(imports_enter(imports, name, &(struct document){0}, &error), IMPORT_FAILED);
    assert_contains(error.text, cause);
}

static void imports_stay_in_their_tree(void **state)
{
    (void)state;
    sandbox_write("outside", "");
    sandbox_write("tree/common", "shared");
    assert_int_equal(symlink("../outside", "tree/link"), 0);
    assert_int_equal(mkfifo("tree/pipe", 0600), 0);
    struct imports imports;
    imports_start(&imports, sandbox_write("tree/chip/main", ""), 1);
    struct document document;
    struct error error;
    assert_int_equal(imports_enter(&imports, "common", &document, &error), IMPORT_OPENED);
    assert_string_equal(document.text, "shared");
    assert_refused(&imports, "chip/main", "cycle");
    imports_leave(&imports, &document);
    assert_int_equal(imports_enter(&imports, "../common", &document, &error), IMPORT_REPEATED);
    assert_refused(&imports, "outside", "outside is missing");
    assert_refused(&imports, "../outside", "own tree");
    assert_refused(&imports, sandbox_path("outside"), "own tree");
    assert_refused(&imports, "link", "own tree");
    assert_refused(&imports, "pipe", "not a regular file");
    imports_end(&imports);
}

static void imports_nest_to_the_limit(void **state)
{
    (void)state;
    struct imports imports;
    imports_start(&imports, sandbox_write("main", ""), 0);
    for (int i = 0; i < 32; i++) {
        struct document document;
        const char *path = sandbox_write(testing_format("file%d", i), "");
        assert_int_equal(imports_enter(&imports, path, &document, &(struct error){0}),
                         IMPORT_OPENED);
        document_close(&document);
    }
    assert_refused(&imports, sandbox_write("last", ""), "limit of 32");
    imports_end(&imports);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(removes_what_copying_added),
        sandbox_test(names_utf16),
        sandbox_test(every_cut_is_called_one),
        sandbox_test(errors_give_line_and_cause),
        sandbox_test(xml_keeps_lines_and_attributes),
        sandbox_test(json_keeps_lines_past_repeated_keys),
        sandbox_test(imports_stay_in_their_tree),
        sandbox_test(imports_nest_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
