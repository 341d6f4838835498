# Hands each manifest to the webhook's policy, so that conftest runs the same three checks.
package conftest

deny contains msg if {
	input.kind == "ClusterPolicy"
	some msg in data.system.deny with input as {"request": {"kind": {"kind": input.kind}, "object": input}}
}
