# The report of account-report.sh, whose options set the variables.

def total(f): [f] | add // 0;
def percent($whole): if $whole > 0 then 100 * . / $whole else 0 end;
def rounded: . * 10 | round / 10;
def seconds: . / 1e6 | rounded;
def verdict($met): if $met then "met" else "MISSED" end;

def scripts:
	$scripts | split("\n") | map(select(length > 0) | split(" ")) |
	"Scripts that ran to their end: \(map(select(.[1] == "complete")) | length) of \(length)",
	(map(select(.[1] != "complete")) | group_by(.[1])[] |
	 "  \(.[0][1]): \(map(.[0][:5]) | join(" "))");

def overall:
	$top[0].rows as $rows |
	$explain[0] as $all |
	($all.slow_us + $all.quick_us) as $busy |
	total($rows[] | select(.group.activity == "other").busy_us) as $other |
	total($rows[] | select(.group.activity == "cpu-wait").busy_us) as $queued |
	total($all.account[] | select(.activity == "other").us) as $slow_other |
	"\($all.commands) commands were busy for \($busy | seconds) s. Of that, \"other\" is:",
	"  \($other | percent($busy) | rounded)% (goal: \($all_limit)%, \(
		verdict($busy > 0 and ($other | percent($busy)) <= $all_limit)))",
	# A busy machine makes the share look better than it is.
	"  \($other | percent($busy - $queued) | rounded)% without the waits for a core",
	"  \($slow_other | percent($all.slow_us) | rounded)% in the commands of 100 ms or more";

def single:
	($slow | map(.share = (.busy_us as $busy | .["account.other_us"] // 0 | percent($busy))) |
	 map(select(.share > $one_limit))) as $over |
	"Commands of 100 ms or more with over \($one_limit)% of it: \($over | length) of \(
		$slow | length) (goal: none, \(verdict($over == [])))",
	"  \($slow | map(select((.busy_us - (.["account.cpu-wait_us"] // 0)) as $busy |
		$busy >= 100000 and (.["account.other_us"] // 0 | percent($busy)) > $one_limit)) |
		length) without the waits for a core",
	($over | group_by([.script, .command]) | map(max_by(.share) + { count: length }) |
	 sort_by(-.share)[] |
	 "  \(.share | round)% of \(.busy_us / 1000 | round) ms: \(.command) in \(.script)\(
		if .count > 1 then ", and \(.count - 1) more" else "" end) --sid=\(.sid)");

scripts, "", overall, "", single
