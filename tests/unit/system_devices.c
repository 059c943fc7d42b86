/* Disks and network interfaces, on made-up sysroots. */
#include "tests/unit/system_rig.h"

static const char heading[] =
    "Inter-|   Receive   |  Transmit\n face |bytes packets|bytes packets\n";

static const char *interface(const char *name, unsigned long long bytes, unsigned packets)
{
    return testing_format("%6s:%llu %u 3 4 0 0 0 0 900 10 11 12 0 0 0 0\n", name, bytes, packets);
}

static void write_interfaces(const char *first, const char *second)
{
    sandbox_write("proc/net/dev", testing_format("%s%s%s", heading, first, second));
}

static void list_interfaces(const char *const *names)
{
    const char *lines = "";
    for (; *names; names++)
        lines = testing_format("%s%s", lines, interface(*names, 100, 2));
    write_interfaces(lines, "");
}

static void disk_columns_have_their_units(void **state)
{
    struct system_rig *rig = *state;
    sandbox_write("proc/diskstats", "   8  0 sda 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17\n");
    system_open(rig, "disk/read,disk/write,reads,writes,disk/in-use");
    const uint64_t expected[] = {1536, 3584, 1, 5, 10000000};
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(system_sum(rig, i), expected[i]);
    /* Operations in flight are a level, whose fall is no restart. */
    system_step(rig, "proc/diskstats", "8 0 sda 1 2 4 4 5 6 7 8 0 10 11\n");
    assert_int_equal(system_sum(rig, 0), 2048);
}

static void each_sector_is_counted_once(void **state)
{
    static const char *const names[] = {
        "loop1",    "loop10",    "sda",     "sda1",  "sda12",   "sdaa", "nvme0n1", "nvme0n1p2",
        "nvme0n10", "nvme1c0n1", "nvme1n1", "xvda1", "custom0", "md0",  "md0p1",   "dm-3"};
    struct system_rig *rig = *state;
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text = testing_format("%s8 %zu %s 1 0 2 0 0 0 0 0 0 0 0\n", text, i, names[i]);
    sandbox_write("proc/diskstats", text);
    sandbox_write("sys/block/custom0/slaves/sda1", "");
    sandbox_write("sys/block/nvme1c0n1/hidden", "1\n");
    system_open(rig, "disk/read,volume-read");
    assert_string_equal(system_instances(rig, 0), "sda sdaa nvme0n1 nvme0n10 nvme1c0n1 xvda1");
    assert_string_equal(system_instances(rig, 1), "loop1 loop10 nvme1n1 custom0 md0 dm-3");
    assert_int_equal(system_sum(rig, 0), 6 * 1024);
}

static void each_packet_is_counted_once(void **state)
{
    struct system_rig *rig = *state;
    list_interfaces((const char *[]){"lo", "eth0", "eth0.5", "br0", "veth1", "lan1", NULL});
    sandbox_write("sys/class/net/eth0/device", "");
    sandbox_write("sys/class/net/eth0.5/lower_eth0", "");
    sandbox_write("sys/class/net/lan1/device", "");
    sandbox_write("sys/class/net/lan1/lower_eth0", "");
    system_open(rig, "network/in,network/out,packets-in,packets-out,errors-in,errors-out,drops-in,"
                     "drops-out,virtual-in,virtual-out,loopback");
    const uint64_t expected[] = {100, 900, 2, 10, 3, 11, 4, 12, 400, 3600, 100};
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        assert_int_equal(system_sum(rig, i), expected[i]);
    assert_string_equal(system_instances(rig, 0), "eth0");
}

static void absent_devices_are_no_default_and_no_failure(void **state)
{
    struct system_rig *rig = *state;
    sandbox_write("proc/diskstats", "");
    list_interfaces((const char *[]){"lo", NULL});
    assert_int_equal(system_event(rig, "disk/write")->default_rank, 0);
    assert_int_equal(system_event(rig, "network/out")->default_rank, 0);
    system_open(rig, "disk/read");
    assert_int_equal(rig->readings.count, 0);
    system_step(rig, "proc/diskstats", "8 0 sda 1 2 4 4 5 6 7 8 0 10 11\n");
    assert_int_equal(system_sum(rig, 0), 2048);
    sandbox_write("sys/block/sda/size", "");
    system_step(rig, "proc/diskstats", "");
    assert_int_equal(system_reading(rig, 0, "sda")->state, READING_FAILED);
}

static void present_devices_are_in_the_default(void **state)
{
    struct system_rig *rig = *state;
    sandbox_write("proc/diskstats", "8 0 sda 1 2 4 4 5 6 7 8 0 10 11\n");
    list_interfaces((const char *[]){"lo", "eth0", NULL});
    assert_true(system_event(rig, "disk/write")->default_rank);
    assert_true(system_event(rig, "network/out")->default_rank);
}

static void a_container_counts_its_virtual_link(void **state)
{
    struct system_rig *rig = *state;
    list_interfaces((const char *[]){"lo", "eth0", "wg0", "ifb0", NULL});
    sandbox_write("sys/class/net/eth0/type", "1\n");
    sandbox_write("sys/class/net/wg0/type", "65534\n");
    system_open(rig, "network/in");
    assert_string_equal(system_instances(rig, 0), "eth0");
}

static void a_mounted_host_gives_its_own_interfaces(void **state)
{
    struct system_rig *rig = *state;
    write_interfaces(interface("inner", 1, 1), "");
    sandbox_write("proc/1/net/dev", interface("outer", 2, 2));
    system_open(rig, "network/in");
    assert_string_equal(system_instances(rig, 0), "outer");
}

static void wraps_are_told_from_restarts(void **state)
{
    struct system_rig *rig = *state;
    write_interfaces(interface("old", 4294967000, 50), interface("new", 4294967000, 50));
    system_open(rig, "network/in");
    assert_true(rig->readings.longest_gap_ns > 0);
    write_interfaces(interface("old", 704, 51), interface("new", 704, 1));
    system_read(rig);
    assert_int_equal(system_reading(rig, 0, "old")->state, READING_MEASURED);
    assert_int_equal(system_reading(rig, 0, "old")->value, UINT64_C(4294968000));
    assert_int_equal(system_reading(rig, 0, "new")->state, READING_RESET);
    uint64_t restart = system_reading(rig, 0, "new")->value;
    write_interfaces(interface("old", 4, 51), interface("new", 804, 2));
    system_read(rig);
    assert_int_equal(system_reading(rig, 0, "old")->state, READING_RESET);
    assert_int_equal(system_reading(rig, 0, "new")->value - restart, 100);
}

static void devices_come_and_go_in_bounded_room(void **state)
{
    struct system_rig *rig = *state;
    write_interfaces(interface("stays", 7, 1), "");
    system_open(rig, "network/in");
    for (unsigned i = 0; i < 50; i++) {
        const char *name = testing_format("usb%u", i);
        write_interfaces(interface(name, 1000 - i, 1), interface("stays", 7, 1));
        system_read(rig);
        assert_string_equal(rig->readings.items[0].instance, "stays");
        assert_int_equal(system_sum(rig, 0), 1007 - i);
        if (i)
            assert_int_equal(system_reading(rig, 0, testing_format("usb%u", i - 1))->state,
                             READING_ABSENT);
    }
    assert_int_equal(rig->readings.count, 3);
}

static void damage_passes_without_losing_the_totals(void **state)
{
    struct system_rig *rig = *state;
    write_interfaces(interface("eth\033[0", 4294967295, 1), "");
    system_open(rig, "network/in");
    system_step(rig, "proc/net/dev", "");
    assert_int_equal(system_reading(rig, 0, "eth?[0")->state, READING_FAILED);
    write_interfaces(interface("eth\033[0", 1, 2), "");
    system_read(rig);
    assert_int_equal(system_sum(rig, 0), UINT64_C(4294967297));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        system_test(disk_columns_have_their_units),
        system_test(each_sector_is_counted_once),
        system_test(each_packet_is_counted_once),
        system_test(absent_devices_are_no_default_and_no_failure),
        system_test(present_devices_are_in_the_default),
        system_test(a_container_counts_its_virtual_link),
        system_test(a_mounted_host_gives_its_own_interfaces),
        system_test(wraps_are_told_from_restarts),
        system_test(devices_come_and_go_in_bounded_room),
        system_test(damage_passes_without_losing_the_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
