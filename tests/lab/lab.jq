# The entries of one event in the samples of `stat --json`.
def entries($event): .[].values[] | select(.name == $event or (.name | endswith("/" + $event)));

def within($share; $expected): . != null and (. - $expected | fabs) <= $share * $expected;

# Unlike `all`, false of an empty array.
def every(condition): length > 0 and all(condition);
