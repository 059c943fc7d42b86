/* XML documents, read with no network and no entities beyond XML's own five. */
#ifndef CATALOGS_XML_H
#define CATALOGS_XML_H

#include <libxml/tree.h>
#include <stdint.h>

#include "catalogs/document.h"

struct xml {
    xmlDoc *tree;
    const xmlNode *top; /* its children are the outermost elements: a fragment has several */
};

/* Errors are "FILE:LINE: cause". Elements nest at most 256 deep. */
bool xml_parse(struct xml *xml, const struct document *document, struct error *error);
void xml_free(struct xml *xml);

/* The first child, or the next sibling, that is an element called `name`, or with NULL any element.
 * NULL if there is none. */
const xmlNode *xml_first(const xmlNode *parent, const char *name);
const xmlNode *xml_next(const xmlNode *element, const char *name);
bool xml_is(const xmlNode *node, const char *name);
/* The line on which an element's tag opens. */
unsigned xml_line(const xmlNode *element);
/* All the text within an element, which may be NULL. The caller frees it. */
char *xml_text(const xmlNode *element) NEVER_NULL;

/* An attribute, which lasts as long as the tree; NULL if it is missing. */
const char *xml_attribute(const xmlNode *element, const char *name);
/* False if the attribute is missing or not such a number. Blanks around it are ignored. */
bool xml_u64(const xmlNode *element, const char *name, uint64_t *number);
bool xml_double(const xmlNode *element, const char *name, double *number);

#endif
