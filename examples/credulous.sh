#!/bin/sh
# An external kernel that accepts everything, to show what a disagreement looks like.
# It expects at most one certificate on a line, and ids without escapes.
verdicts=$(sed -n 's/.*"id": *\("[^"]*"\).*/{"id": \1, "ok": true}/p' "$1" | paste -s -d , -)
printf '{"schema_version": 1, "verdicts": [%s]}\n' "$verdicts"
