# Texts for the manifest reader, and what kubectl makes of them.
values:
  "[yes, y, On, NO, yEs, 'yes', ~]": [true, true, true, false, "yEs", "yes", null]
  "[550.90, 535.0, 580, 550.90.07, !!str 550.90]": [550.9, 535, 580, "550.90.07", "550.90"]
  "[0755, 0o17, 0x1F, 0b11, 089, 1_000, +1]": [493, 15, 31, 3, 89, 1000, 1]
  "[1e3, 12e03, .5, 1:30, 2024-01-01, +, 0x]": [1000, 12000, 0.5, "1:30", "2024-01-01", "+", "0x"]
  "on: 1": {"true": 1}
  "a: 1\na: 2": {a: 2}
  "a: 1\n<<: {a: 2, b: 2}\nb: 3": {a: 2, b: 3}
  "<<: [{a: 1}, {a: 2, b: 2}]": {a: 1, b: 2}
  "a: &x [1]\nb: *x": {a: [1], b: [1]}
  "'<<': 1": {"<<": 1}
  "a: 1\r\nb: |\r\n  text\r\n": {a: 1, b: "text\n"}
  "a: 1\rb: 2": {a: 1, b: 2}
  "--- # only a comment\n---\n\uFEFFa: 1": {a: 1}
  '{"a": 1, "a": 0.1}': {a: 0.1}
  'a: "\_\x7f"': {a: "\u00A0\x7f"}

# The line and the cause.
faults:
  ",": "1: has a stray comma"
  "{\"a\": 1},": "1: has a stray comma"
  "a: 1\nb: \"open\nc: 2\n": "2: has a quote that is never closed"
  "a:\n\tb: 1": "2: is indented with a tab"
  "a: 1\n---\nb: {{ .Values.b }}": "3: has an unrendered"
  "a: 1\n--- b: 2": "2: only a comment may follow"
  "a: 1\n---\nb: 2": "3: is a second document"
  "a: 1\nb: .inf": "2: .inf is a number that JSON cannot hold"
  "a: !!int x": "1: \"x\" is not of its tag's type"
  "a: 1\nb: &b [*b]": "2: this alias is cyclic"
  "```yaml\na: 1\n```": "1: has a Markdown code fence"
  "a: 1\nb:\u00A02\nc: 3": "2: has a no-break space"
  "{\"a\": 1,\n// why\n\"b\": [": "2: is not valid JSON"
  "a: 1\nb: *none": "2: is not valid YAML"
  "a: 1\n<<: 2": "2: << needs a map"
  "a: 1\n[b]: 2": "2: a map or list stands where a key should"
  "a: 1\nb: \x01": "2: has a control character"
  "a: [1\nb: 2": "2: is not valid YAML"
  ? |-
    a: &a [x, x, x, x, x, x, x, x, x]
    b: [&b [*a, *a, *a, *a, *a, *a, *a, *a, *a], &c [*b, *b, *b, *b, *b, *b, *b, *b, *b], &d [*c, *c, *c, *c, *c, *c, *c, *c, *c], &e [*d, *d, *d, *d, *d, *d, *d, *d, *d], [*e, *e, *e]]
  : "2: its aliases expand"
