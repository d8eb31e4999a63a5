"""Stands in for `kubectl get pods` and `kubectl exec`.

The flags are those of https://kubernetes.io/docs/reference/kubectl/generated/. CLUSTER holds
{namespace: {selector: {pod: the command that enters it}}}.
"""

import argparse
import json
import os
import sys

words, command = sys.argv[2:], []
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("-n", "--namespace", required=True)
if sys.argv[1] == "get":
    parser.add_argument("type", choices=["pods"])
    parser.add_argument("-l", "--selector", required=True)
    parser.add_argument("--field-selector", choices=["status.phase=Running"], required=True)
    parser.add_argument("-o", "--output", choices=["name"], required=True)
else:
    assert sys.argv[1] == "exec"
    words, command = words[: words.index("--")], words[words.index("--") + 1 :]
    parser.add_argument("pod")
    parser.add_argument("-i", "--stdin", action="store_true", required=True)
args = parser.parse_args(words)

selectors = json.loads(os.environ["CLUSTER"]).get(args.namespace)
if selectors is None:
    sys.exit("Error from server (Forbidden): pods is forbidden")
if command:
    (enter,) = (pods[args.pod] for pods in selectors.values() if args.pod in pods)
    os.execvp(enter[0], enter + command)
for pod in selectors.get(args.selector, ()):
    print(f"pod/{pod}")
