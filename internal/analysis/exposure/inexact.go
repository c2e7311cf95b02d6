package exposure

import "regexp"

// These match all that describeRanges and describeActions can say.
var (
	exactRanges  = regexp.MustCompile(`(?:ICMP is|it is|every port is|ports? [-\d, ]+(?:and [-\d]+ )?(?:more )?(?:is|are)) open to the internet(?: over IPv6)?`)
	exactActions = regexp.MustCompile(`every action(?: of [-a-z0-9, ]+?)? is allowed|all but the listed actions are allowed`)
)

// Inexact turns the exact words of an exposure, wherever a text quotes them, into those that name no port or service.
func Inexact(text string) string {
	return exactActions.ReplaceAllString(exactRanges.ReplaceAllString(text, phrases[openRange]), phrases[anyAction])
}
