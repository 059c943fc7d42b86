/* Slots and registers are from the freedreno register database, not from countertop's catalogs. */
#include "tests/devices/msm/boards.h"

#include <math.h>
#include <string.h>

#define REGULAR 1, 2, 1
#define HIGH_FIRST 3, 3, -1

// clang-format off
static const struct msm_block A2XX[] = {
    {"CP",     1, 0, 1, 0x445, 0x446, 0, REGULAR},
    {"PA_SU",  4, 0, 1, 0xc88, 0xc8c, 0, REGULAR},
    {"PA_SC",  1, 0, 1, 0xc98, 0xc99, 0, REGULAR},
    {"VGT",    4, 0, 1, 0xc48, 0xc4c, 0, REGULAR},
    {"TCR",    2, 0, 1, 0xe05, 0xe07, 0, HIGH_FIRST},
    {"TP0",    2, 0, 1, 0xe1f, 0xe21, 0, HIGH_FIRST},
    {"TCM",    2, 0, 1, 0xe54, 0xe56, 0, HIGH_FIRST},
    {"TCF",   12, 0, 1, 0xe5a, 0xe5c, 0, HIGH_FIRST},
    {"SQ",     4, 0, 1, 0xdc8, 0xdcc, 0, REGULAR},
    {"SX",     1, 0, 1, 0xdd4, 0xdd8, 0, REGULAR},
    {"MH",     2, 0, 1, 0xa46, 0xa48, 0, 4, 4, 1},
    {"RBBM",   2, 0, 1, 0x395, 0x397, 0, REGULAR},
    {"RB",     4, 0, 1, 0xf04, 0xf08, 0, REGULAR},
    {0}};

static const struct msm_block A5XX[] = {
    {"CP",    8, 1, 1, 0xbb0, 0x3a0, 0, REGULAR},
    {"SP",   12, 1, 4, 0xed0, 0x428, 0, REGULAR},
    {"RBBM",  4, 1, 1, 0x46b, 0x3b0, 0, REGULAR},
    {"PC",    8, 0, 1, 0xd10, 0x3b8, 0, REGULAR},
    {"VFD",   8, 0, 1, 0xe50, 0x3c8, 0, REGULAR},
    {"HLSQ",  8, 0, 1, 0xe10, 0x3d8, 0, REGULAR},
    {"VPC",   4, 0, 1, 0xe64, 0x3e8, 0, REGULAR},
    {"CCU",   4, 0, 1, 0xcd8, 0x3f0, 0, REGULAR},
    {"TSE",   4, 0, 1, 0xc90, 0x3f8, 0, REGULAR},
    {"RAS",   4, 0, 1, 0xc94, 0x400, 0, REGULAR},
    {"UCHE",  8, 0, 1, 0xea0, 0x408, 0, REGULAR},
    {"TP",    8, 0, 4, 0xf10, 0x418, 0, REGULAR},
    {"RB",    8, 0, 1, 0xcd0, 0x440, 0, REGULAR},
    {"VSC",   2, 0, 1, 0xc60, 0x450, 0, REGULAR},
    {"LRZ",   4, 0, 1, 0xc98, 0x454, 0, REGULAR},
    {0}};

static const struct msm_block A6XX[] = {
    {"CP",   14, 1, 1, 0x08d0, 0x400, 0, REGULAR},
    {"SP",   24, 1, 2, 0xae10, 0x4a6, 0, REGULAR},
    {"PC",    8, 0, 1, 0x9e34, 0x424, 0, REGULAR},
    {"VFD",   8, 0, 1, 0xa610, 0x434, 0, REGULAR},
    {"HLSQ",  6, 0, 1, 0xbe10, 0x444, 0, REGULAR},
    {"VPC",   6, 0, 1, 0x9604, 0x450, 0, REGULAR},
    {"CCU",   5, 0, 2, 0x8e18, 0x45c, 0, REGULAR},
    {"TSE",   4, 0, 1, 0x8610, 0x466, 0, REGULAR},
    {"RAS",   4, 0, 1, 0x8614, 0x46e, 0, REGULAR},
    {"UCHE", 12, 0, 1, 0x0e1c, 0x476, 0, REGULAR},
    {"TP",   12, 0, 2, 0xb610, 0x48e, 0, REGULAR},
    {"RB",    8, 0, 1, 0x8e10, 0x4d6, 0, REGULAR},
    {"VSC",   2, 0, 1, 0x0cd8, 0x4e6, 0, REGULAR},
    {"LRZ",   4, 0, 1, 0x8618, 0x4ea, 0, REGULAR},
    {"CMP",   4, 0, 1, 0x8e2c, 0x4f2, 0, REGULAR},
    {0}};

static const struct msm_block A7XX[] = {
    {"CP",      14, 1,  1, 0x08d0, 0x300, 0,       REGULAR},
    {"RBBM",     4, 0,  1, 0x0507, 0x31c, 0,       REGULAR},
    {"PC",       8, 0,  1, 0x9e42, 0x324, PIPE_BR, REGULAR},
    {"VFD",      8, 0,  1, 0xa610, 0x334, PIPE_BR, REGULAR},
    {"HLSQ",     6, 0,  1, 0xae60, 0x344, PIPE_BR, REGULAR},
    {"VPC",      6, 0,  1, 0x960b, 0x350, PIPE_BR, REGULAR},
    {"TSE",      4, 0,  1, 0x8610, 0x366, PIPE_BR, REGULAR},
    {"RAS",      4, 0,  1, 0x8614, 0x36e, PIPE_BR, REGULAR},
    {"UCHE",    12, 0,  2, 0x0e1c, 0x376, 0,       REGULAR},
    {"RB",       8, 0,  4, 0x8e10, 0x3d6, 0,       REGULAR},
    {"VSC",      2, 0,  1, 0x0cd8, 0x3e6, 0,       REGULAR},
    {"CCU",      5, 0,  6, 0x8e18, 0x35c, 0,       REGULAR},
    {"LRZ",      4, 0,  1, 0x8618, 0x3ea, PIPE_BR, REGULAR},
    {"CMP",      4, 0,  1, 0x8e2c, 0x3f2, 0,       REGULAR},
    {"UFC",      4, 0,  1, 0x8e30, 0x3fa, PIPE_BR, REGULAR},
    {"BV_CP",    7, 0,  1, 0x08e0, 0x41c, 0,       REGULAR},
    {"BV_PC",    8, 0,  1, 0x9e4a, 0x460, PIPE_BV, REGULAR},
    {"BV_VFD",   8, 0,  1, 0xa618, 0x470, PIPE_BV, REGULAR},
    {"BV_HLSQ",  6, 0,  1, 0xae60, 0x410, PIPE_BV, REGULAR},
    {"BV_VPC",   6, 0,  1, 0x9611, 0x480, PIPE_BV, REGULAR},
    {"BV_TSE",   4, 0,  1, 0x8610, 0x48c, PIPE_BV, REGULAR},
    {"BV_RAS",   4, 0,  1, 0x8614, 0x494, PIPE_BV, REGULAR},
    {"SP",      24, 0, 12, 0xae80, 0x3a6, PIPE_BR, REGULAR},
    {"TP",      12, 0, 12, 0xb610, 0x38e, PIPE_BR, REGULAR},
    {"BV_LRZ",   4, 0,  1, 0x8618, 0x49c, PIPE_BV, REGULAR},
    {"BV_UFC",   2, 0,  1, 0x8e34, 0x44e, PIPE_BV, REGULAR},
    {"BV_SP",   12, 0, 12, 0xae98, 0x42a, PIPE_BV, REGULAR},
    {"BV_TP",    6, 0, 12, 0xb61c, 0x442, PIPE_BV, REGULAR},
    {0}};

static const struct msm_board BOARDS[] = {
    {"a200",        2, 200, 0x02000001,     200000000, 0x30000000, 0x20000, true,  A2XX},
    {"a530",        5, 530, 0x05030002,     624000000, 0x00b00000, 0x3f000, true,  A5XX},
    {"a630",        6, 630, 0x06030002,     710000000, 0x05000000, 0x40000, true,  A6XX},
    {"a630-legacy", 6, 630, 0x06030002,     710000000, 0x05000000, 0x40000, false, A6XX},
    {"a740",        7, 0,   0xffff43050a01, 680000000, 0x03d00000, 0x40000, true,  A7XX},
    {"a740-legacy", 7, 0,   0xffff43050a01, 680000000, 0x03d00000, 0x40000, false, A7XX},
    {0}};
// clang-format on

const struct msm_board *msm_board_find(const char *name)
{
    const struct msm_board *board = BOARDS;
    while (board->name && strcmp(board->name, name) != 0)
        board++;
    return board->name ? board : NULL;
}

const struct msm_block *msm_block_find(const struct msm_board *board, const char *name)
{
    const struct msm_block *block = board->blocks;
    while (block->name && strcmp(block->name, name) != 0)
        block++;
    return block->name ? block : NULL;
}

/* Neighbouring blocks differ by over 2%, and so do any two countables of a block. */
double msm_share(const struct msm_board *board, const struct msm_block *block, uint32_t countable)
{
    return (0.95 - 0.025 * (double)(block - board->blocks)) * pow(0.96, countable);
}

double msm_rate(const struct msm_board *board, const struct msm_block *block, uint32_t countable)
{
    return msm_share(board, block, countable) * block->instances * (double)board->hz;
}
