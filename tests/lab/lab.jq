# The entries of one event in the samples of `stat --json`.
def entries($event): .[].values[] | select(.name == $event or (.name | endswith("/" + $event)));

def within($share; $expected): . != null and (. - $expected | fabs) <= $share * $expected;

# Unlike `all`, false of an empty array.
def every(condition): length > 0 and all(condition);

# Of an array of entries.
def counts($instance): map(select(.instance == $instance).count);

# Why the kernel may accept a selection that the solver refuses. Both happen only on POWER9.
def difference($driver; $scope):
    if $driver != "POWER9" or .fits then "unexplained"
    # The driver forgets that L2 and L3 events need one on PMC4, once it has had to swap a code.
    elif .caches | not then "missing_companion"
    # A task is never idle, so its cycles and instructions may move to the fixed counters.
    elif $scope == "task" and (.cpu | not) and (.selection | test(" 0x(1e|2|600f4|500fa)( |$)"))
    then "fixed_counter_for_task"
    else "unexplained" end;

# Of an array of selections, each with the solver's verdict and the kernel's.
def compare($driver; $scope):
    (map(select(.fits != .[$scope])) | group_by(difference($driver; $scope))) as $kinds
    | {selections: length, fit: map(select(.fits)) | length, refused: map(select(.fits | not)) | length,
       equal: map(select(.fits == .[$scope])) | length}
    + ($kinds | map((.[0] | difference($driver; $scope)) as $kind
        | {($kind): (if $kind == "unexplained" then .[:3] else length end)}) | add);
