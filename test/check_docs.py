"""check_docs.py COMPILER [FLAG...]

Follows each link between the docs, and compiles the clkit column of the tables in docs/from-*.md.
"""

import pathlib
import re
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent

# The names that the tables use.
PROLOGUE = """
#include <clkit/clkit.hpp>
#include <iostream>
using namespace clkit;
void tables(CLDevice device, CLContext context, CLQueue queue, CLBuffer<float> buffer, CLBuffer<float> other,
            CLProgram program, CLKernel kernel, CLEvent event, std::string source, std::vector<float> values,
            std::size_t n, std::size_t offset, Tensor x, Tensor y, Tensor indices, std::vector<Tensor> tree,
            Tensor (*f)(Tensor), Tensor (*g)(Tensor, Tensor), std::pair<Tensor, Tensor> (*step)(Tensor, Tensor)) {
"""


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page}: the link to {link} leads nowhere"


def statements(page):
    for number, line in enumerate(page.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("| "):
            for code in re.findall(r"`([^`]+)`", line.split("|")[2]):
                yield f'#line {number} "{page}"\n{{ {code}; }}\n'


def main():
    problems = [problem for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] for problem in broken_links(page)]
    if problems:
        sys.exit("\n".join(problems))
    code = [statement for page in ROOT.glob("docs/from-*.md") for statement in statements(page)]
    command = [*sys.argv[1:], "-std=c++23", "-fsyntax-only", "-w", f"-I{ROOT}/include", "-x", "c++", "-"]
    subprocess.run(command, input=PROLOGUE + "".join(code) + "}", encoding="utf-8", check=True)
    print(len(code), "expressions compile")


if __name__ == "__main__":
    main()
