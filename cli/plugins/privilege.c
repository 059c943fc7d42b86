#include "cli/plugins/privilege.h"

#include <errno.h>
#include <linux/capability.h>
#include <pthread.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNTING_CAPABILITIES (UINT64_C(1) << CAP_PERFMON | UINT64_C(1) << CAP_SYS_ADMIN)

bool privilege_is_raised(void)
{
    return getauxval(AT_SECURE) != 0;
}

/* Emptying the inheritable set empties the ambient one too. */
static bool keep_capabilities(uint64_t wanted)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capget, &header, sets) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        uint32_t kept = sets[i].permitted & (uint32_t)(wanted >> (32 * i));
        sets[i] = (struct __user_cap_data_struct){.effective = kept, .permitted = kept};
    }
    return syscall(SYS_capset, &header, sets) == 0;
}

static void drop_in_child(void)
{
    if (!keep_capabilities(0))
        _exit(ERROR_FAILED);
}

bool privilege_limit(struct error *error)
{
    /* Root has gained nothing, whatever a security module makes of the start. */
    if (!privilege_is_raised() || getuid() == 0)
        return true;
    if (geteuid() != getuid() || getegid() != getgid())
        return error_set(error, ERROR_FAILED,
                         "this program reads and writes any file that it is told to, so it does "
                         "not run set-user-ID or set-group-ID; give it CAP_PERFMON instead");
    int cause = keep_capabilities(COUNTING_CAPABILITIES) ? pthread_atfork(NULL, NULL, drop_in_child)
                                                         : errno;
    return !cause ||
           error_set(error, ERROR_FAILED, "cannot give up capabilities: %s", strerror(cause));
}
