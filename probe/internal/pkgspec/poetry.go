package pkgspec

import (
	"slices"
	"strconv"
	"strings"

	"envcheck/internal/version"
	"envcheck/probe/internal/text"
)

// PoetryRange turns Poetry's ^, ~ and bare versions into a PEP 440 specifier. That has no "or", so with one it allows all.
func PoetryRange(constraint string) string {
	if strings.Contains(constraint, "|") {
		return ""
	}
	var clauses []string
	operator := ""
	for word := range strings.FieldsFuncSeq(constraint, func(r rune) bool { return r == ',' || r == ' ' }) {
		version := strings.TrimLeft(word, "^~=<>!")
		if operator += word[:len(word)-len(version)]; version == "" {
			continue
		}
		public, _, _ := strings.Cut(version, "+")
		switch {
		case version == "*":
		case operator == "^", operator == "~":
			clauses = append(clauses, ">="+public, "<"+upperBound(public, operator == "^"))
		case operator == "", operator == "=":
			clauses = append(clauses, "=="+version)
		default:
			clauses = append(clauses, operator+version)
		}
		operator = ""
	}
	return strings.Join(clauses, ",") + operator
}

// upperBound raises the first part that is not zero for ^, and the minor part for ~.
func upperBound(release string, caret bool) string {
	numbers := text.NumbersAfter(release, "")
	if !version.IsNumber(numbers) {
		return release
	}
	parts := strings.Split(numbers, ".")
	raised := min(1, len(parts)-1)
	if caret {
		raised = slices.IndexFunc(parts[:len(parts)-1], func(part string) bool { return part != "0" })
		if raised < 0 {
			raised = len(parts) - 1
		}
	}
	number, _ := strconv.Atoi(parts[raised])
	return strings.Join(append(parts[:raised], strconv.Itoa(number+1)), ".")
}

// PoetryRequirement rewrites the name@version of `poetry add`. A caret allows the same major version, or for 0.x the same minor.
func PoetryRequirement(s string) string {
	name, constraint, found := strings.Cut(strings.Replace(s, "@^", "^", 1), "^")
	if found && version.IsNumber(constraint) {
		series := version.Major(constraint)
		if series == "0" {
			series = version.Minor(constraint)
		}
		return name + ">=" + constraint + ",==" + series + ".*"
	}
	switch name, constraint, _ = strings.Cut(s, "@"); {
	case constraint == "latest":
		return name
	case version.IsExact(constraint):
		return name + "==" + constraint
	case strings.IndexAny(constraint, "<>=") == 0:
		return name + constraint
	}
	return s
}
