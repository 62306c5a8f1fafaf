# Makes a page of the manual a test, in the current folder. A block of code that starts with
# "// NAME" becomes that file. The console blocks become session.sh, which must print `expected`.

/^```/ {
  language = substr($0, 4)
  file = ""
  start = NR + 1
  next
}

NR == start && language ~ /^(c|cpp)$/ && $1 == "//" { file = $2 }

file != "" { print > file }

language == "console" {
  print > "expected"
  if ($1 == "$")
    printf "cat <<'END'\n%s\nEND\n%s\n", $0, substr($0, 3) > "session.sh"
}

# An example may show a command that fails.
END { print "exit 0" > "session.sh" }
