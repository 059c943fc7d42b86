/* A ledger in Prometheus's text format. Dashboards rely on these names. */
#ifndef CLI_SERVE_PAGE_H
#define CLI_SERVE_PAGE_H

#include "cli/serve/ledger.h"

#define PAGE_CONTENT_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* The caller frees it. */
char *page_make(const struct ledger *ledger) NEVER_NULL;

#endif
