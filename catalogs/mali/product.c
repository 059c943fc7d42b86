#include "catalogs/mali/product.h"

#include <string.h>

static const struct product {
    const char *name, *alias, *family;
    const char *ids; /* bits 31:16 of GPU_ID, masked with 0xf00f from Bifrost on */
} products[] = {
    {"T600", "T60x", "Midgard", "0x600,0x6956"},
    {"T620", "T62x", "Midgard", "0x620"},
    {"T720", "T72x", "Midgard", "0x720"},
    {"T760", "T76x", "Midgard", "0x750"},
    {"T820", "T82x", "Midgard", "0x820"},
    {"T830", "T83x", "Midgard", "0x830"},
    {"T860", "T86x", "Midgard", "0x860"},
    {"T880", "T88x", "Midgard", "0x880"},
    {"G71", "TMIx", "Bifrost", "0x6000"},
    {"G72", "THEx", "Bifrost", "0x6001"},
    {"G51", "TSIx", "Bifrost", "0x7000"},
    {"G76", "TNOx", "Bifrost", "0x7001"},
    {"G52", "TGOx", "Bifrost", "0x7002"},
    {"G31", "TDVx", "Bifrost", "0x7003"},
    {"G77", "TTRx", "Valhall", "0x9000"},
    {"G57", "TNAx", "Valhall", "0x9001,0x9003"},
    {"G78", "TBOx", "Valhall", "0x9002,0x9005"},
    {"G68", "TOTx", "Valhall", "0x9004"},
    {"G710", NULL, "Valhall", "0xa002"},
    {"G510", NULL, "Valhall", "0xa003"},
    {"G310", NULL, "Valhall", "0xa004"},
    {"G610", NULL, "Valhall", "0xa007"},
    {"G715", NULL, "Valhall", "0xb002"},
    {"G615", NULL, "Valhall", "0xb003"},
    {"G720", NULL, NULL, "0xc000"},
    {"G620", NULL, NULL, "0xc001"},
    {"G725", NULL, NULL, "0xd000"},
    {"G625", NULL, NULL, "0xd001"},
    {"G1", NULL, NULL, "0xe000,0xe001,0xe003"},
    {NULL, "Midgard", "Midgard", NULL},
    {NULL, "T6xx", "Midgard", NULL},
    {NULL, "Bifrost", "Bifrost", NULL},
    {NULL, "Valhall", "Valhall", NULL},
};

/* In the order of a dump, which is that of Mesa's categories. */
static const struct block {
    const char *name;
    const char *words[3];
} blocks[] = {
    {"front_end", {"Job Manager", "CSF", "Front"}},
    {"tiler", {"Tiler"}},
    {"memory", {"L2", "Memory System"}},
    {"shader_core", {"Shader Core"}},
};

static bool is_spelt(const char *spelling, const char *name)
{
    return spelling && text_compare_folded(spelling, name) == 0;
}

void mali_set_product(struct catalog *catalog, const char *name)
{
    struct product product = {.name = name};
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        if (is_spelt(products[i].name, name) || is_spelt(products[i].alias, name))
            product = products[i];
    }
    catalog->backend_name = "mali";
    catalog->title = catalog_format(catalog, "Mali %s", product.name ? product.name : name);
    if (product.name)
        catalog_set(catalog, &catalog->attributes, "product", product.name);
    if (product.ids)
        catalog_set(catalog, &catalog->attributes, "product_id", product.ids);
    if (product.family)
        catalog_set(catalog, &catalog->attributes, "family", product.family);
}

const char *mali_block_named(const char *category)
{
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        for (size_t j = 0; j < COUNT_OF(blocks[i].words) && blocks[i].words[j]; j++) {
            if (strcasestr(category, blocks[i].words[j]))
                return blocks[i].name;
        }
    }
    return NULL;
}

const char *mali_block_at(size_t position)
{
    return position < COUNT_OF(blocks) ? blocks[position].name : NULL;
}
