"""Each agent's files, in the order in which it loads them. docs/loading.md says where the facts come from."""

from memscope_store.formats.markdown.agents.model import Agent, Kind, Limit, Place, Source, Triggers

EACH, TOP, HOME, USER, MEMORY, MANAGED = Place
ALWAYS, RULE, SKILL, SUBAGENT, NOTE, INDEXED, IGNORED = Kind
SHARED, OVERRIDE, INDEX = "AGENTS.md", "AGENTS.override.md", "MEMORY.md"
CHAT_LOGS = ("**/.aider.chat.history.md", "**/.specstory/history/**/*.md")


def _skills(*folders: str, place: Place = TOP, borrowed: bool = False) -> tuple[Source, ...]:
    return tuple(Source(f"{folder}/*/SKILL.md", place, SKILL, borrowed) for folder in folders)


_SHARED_SKILLS = (*_skills(".agents/skills", place=USER), *_skills(".agents/skills", place=EACH, borrowed=True))
_CLAUDES_SKILLS = _skills(".claude/skills", borrowed=True)
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_SUBAGENTS_OWN = "Only the subagent that keeps it is given it."
_INDEX_LIMIT = Limit(25_000, lines=200)

CLAUDE_CODE = Agent(
    "claude-code",
    "Claude Code",
    (
        Source("CLAUDE.md", MANAGED),
        Source("CLAUDE.md", HOME),
        Source("rules/**/*.md", HOME, RULE),
        Source("CLAUDE.md", EACH),
        Source(".claude/CLAUDE.md", EACH),
        Source(SHARED, EACH, borrowed=True, unless=_CLAUDE_FILES),
        Source(".claude/AGENTS.md", EACH, unless=_CLAUDE_FILES),
        Source(".claude/rules/**/*.md", EACH, RULE),
        Source("CLAUDE.local.md", EACH),
        Source(INDEX, MEMORY, limit=_INDEX_LIMIT),
        Source("**/*.md", MEMORY, INDEXED),
        Source(".claude/memory/**/*.md", EACH, NOTE),
        *(
            Source(f"{folder}/*/{files}", place, NOTE, limit=limit, why=_SUBAGENTS_OWN)
            for folder, place in (
                ("agent-memory", HOME),
                (".claude/agent-memory", TOP),
                (".claude/agent-memory-local", TOP),
            )
            for files, limit in ((INDEX, _INDEX_LIMIT), ("**/*.md", None))
        ),
        *_skills("skills", place=HOME),
        *_skills(".claude/skills", place=EACH),
        Source("agents/**/*.md", HOME, SUBAGENT),
        Source(".claude/agents/**/*.md", TOP, SUBAGENT),
    ),
    home=".claude",
    variable="CLAUDE_CONFIG_DIR",
    signs=(".claude",),
    triggers=Triggers("paths", default_always=True, any_depth=False),
    hops=4,
    strips=True,
    looks_up=True,
)

_CODEX_LIMIT = Limit(32 * 1024, in_bytes=True, setting="project_doc_max_bytes")
CODEX = Agent(
    "codex",
    "Codex",
    (
        Source(OVERRIDE, HOME),
        Source(SHARED, HOME, unless=(OVERRIDE,)),
        Source(OVERRIDE, EACH, limit=_CODEX_LIMIT),
        Source(SHARED, EACH, borrowed=True, unless=(OVERRIDE,), limit=_CODEX_LIMIT),
        Source("memory_summary.md", MEMORY),
        *(Source(glob, MEMORY, NOTE) for glob in (INDEX, "raw_memories.md", "rollout_summaries/*.md")),
        *_SHARED_SKILLS,
        *_skills(".codex/skills"),
    ),
    home=".codex",
    variable="CODEX_HOME",
    signs=(".codex",),
    budget=_CODEX_LIMIT,
)

COPILOT = Agent(
    "copilot",
    "Copilot",
    (
        Source(".claude/CLAUDE.md", USER),
        Source("instructions/**/*.instructions.md", HOME, RULE),
        Source(".github/copilot-instructions.md"),
        *(Source(name, borrowed=True) for name in (SHARED, "CLAUDE.md", ".claude/CLAUDE.md")),
        Source(".github/instructions/**/*.instructions.md", TOP, RULE),
        Source(".github/instructions/**/*.md", TOP, IGNORED, why="Copilot reads only .instructions.md files there."),
        *_skills(".github/skills"),
        *_CLAUDES_SKILLS,
        *_SHARED_SKILLS,
        Source(".github/agents/*.md", TOP, SUBAGENT),
    ),
    home=".copilot",
    triggers=Triggers("applyTo"),
)

CURSOR = Agent(
    "cursor",
    "Cursor",
    (
        Source(".cursorrules"),
        Source(".cursor/rules/**/*.mdc", EACH, RULE),
        Source(".cursor/rules/**/*.md", EACH, IGNORED, why="Cursor reads only .mdc files there."),
        Source(SHARED, EACH, borrowed=True),
        Source("CLAUDE.md", borrowed=True),
        *_skills(".cursor/skills"),
        *_SHARED_SKILLS,
        Source(".cursor/agents/*.md", TOP, SUBAGENT),
    ),
    home=".cursor",
    signs=(".cursor",),
    triggers=Triggers("globs", "alwaysApply", (("true", "always"),)),
)

GEMINI = Agent(
    "gemini",
    "Gemini CLI",
    (
        Source("GEMINI.md", HOME),
        Source("GEMINI.md", EACH),
        Source(".gemini/GEMINI.md", TOP, IGNORED, why="Gemini CLI reads .gemini/GEMINI.md only in the user's home."),
        Source(INDEX, MEMORY),
        Source("**/*.md", MEMORY, NOTE),
        *_skills("skills", place=HOME),
        *_skills(".gemini/skills"),
        *_SHARED_SKILLS,
    ),
    home=".gemini",
    signs=(".gemini",),
    hops=5,
)

CLINE = Agent(
    "cline",
    "Cline",
    (
        Source("Documents/Cline/Rules/**/*.md", USER, RULE),
        Source("rules/**/*.md", HOME, RULE),
        Source(".agents/AGENTS.md", USER),
        *_skills("skills", place=HOME),
        *_skills(".cline/skills", ".clinerules/skills"),
        *(
            Source(f".clinerules/{folder}/**/*.md", TOP, SKILL, why="It is no rule: Cline runs it when it is called.")
            for folder in ("workflows", "hooks", "skills")
        ),
        Source(".clinerules"),
        *(Source(glob, TOP, RULE) for glob in (".clinerules/**/*.md", ".clinerules/**/*.txt", ".cline/rules/**/*.md")),
        *(Source(name, borrowed=True) for name in (".cursorrules", ".windsurfrules", SHARED)),
        *_CLAUDES_SKILLS,
        Source("memory-bank/**/*.md", TOP, NOTE, borrowed=True, why="It is read only when a rule says so."),
    ),
    home=".cline",
    triggers=Triggers("paths", default_always=True, any_depth=False, can_be_emptied=True),
)

_IN_A_MODE = "Roo Code is given it only in the mode that it is named for."
ROO = Agent(
    "roo",
    "Roo Code",
    (
        *(Source(f".roo/rules-*/**/*.{ending}", TOP, NOTE, why=_IN_A_MODE) for ending in ("md", "mdc", "txt")),
        Source(".roorules-*", TOP, NOTE, why=_IN_A_MODE),
        Source(".clinerules-*", TOP, NOTE, why=_IN_A_MODE),
        Source(SHARED, borrowed=True),
        Source("AGENT.md", borrowed=True, unless=(SHARED,)),
        Source("AGENTS.local.md"),
        Source("rules/**/*.md", HOME),
        *(Source(f".roo/rules/**/*.{ending}") for ending in ("md", "mdc", "txt")),
        Source(".roorules", unless=(".roo/rules/",)),
        Source(".clinerules", borrowed=True, unless=(".roo/rules/", ".roorules")),
        *_skills(".roo/skills", ".roo/skills-*"),
        *_SHARED_SKILLS,
    ),
    home=".roo",
    signs=(".roo", ".roomodes"),
)

WINDSURF = Agent(
    "windsurf",
    "Windsurf",
    (
        Source("memories/global_rules.md", HOME, limit=Limit(6_000)),
        Source(".windsurfrules"),
        *(Source(f"{folder}/rules/**/*.md", EACH, RULE, limit=Limit(12_000)) for folder in (".devin", ".windsurf")),
        Source(SHARED, EACH, borrowed=True),
        *_skills(".devin/skills", ".windsurf/skills"),
    ),
    home=".codeium/windsurf",
    signs=(".windsurf",),
    triggers=Triggers(
        "globs",
        "trigger",
        (("always_on", "always"), ("glob", "globs"), ("model_decision", "described"), ("manual", "manual")),
    ),
)

KIRO = Agent(
    "kiro",
    "Kiro",
    (
        Source("steering/**/*.md", HOME, RULE),
        Source(".kiro/steering/**/*.md", TOP, RULE),
        Source(SHARED, borrowed=True),
        *_skills(".kiro/skills"),
    ),
    home=".kiro",
    signs=(".kiro",),
    triggers=Triggers(
        "fileMatchPattern",
        "inclusion",
        (("always", "always"), ("filematch", "globs"), ("auto", "described"), ("manual", "manual")),
        default_always=True,
    ),
)

_JUNIE_FIRST = (".junie/AGENTS.md", SHARED)
JUNIE = Agent(
    "junie",
    "Junie",
    (
        Source(SHARED, HOME),
        Source(".junie/AGENTS.md"),
        Source(SHARED, borrowed=True, unless=_JUNIE_FIRST[:1]),
        Source(".junie/playbook.md"),
        Source(".junie/rules/*.md"),
        Source(".junie/guidelines.md", unless=_JUNIE_FIRST),
        Source(".junie/guidelines/**/*.md", unless=_JUNIE_FIRST),
        *_skills(".junie/skills"),
    ),
    home=".junie",
    signs=(".junie",),
)

_BOOTSTRAP = Limit(20_000, head=0.75, tail=0.25, setting="bootstrapMaxChars")
OPENCLAW = Agent(
    "openclaw",
    "OpenClaw",
    (
        Source(SHARED, MEMORY, limit=_BOOTSTRAP._replace(head=0.45, tail=0.15)),
        Source("SOUL.md", MEMORY, limit=_BOOTSTRAP),
        Source("IDENTITY.md", MEMORY, limit=_BOOTSTRAP),
        Source("USER.md", MEMORY, limit=_BOOTSTRAP._replace(size=4_000, setting="")),
        Source("BOOTSTRAP.md", MEMORY, limit=_BOOTSTRAP),
        Source(INDEX, MEMORY, limit=_BOOTSTRAP),
        *(
            Source(name, MEMORY, NOTE, why="Only older versions of OpenClaw put it in every prompt.")
            for name in ("TOOLS.md", "HEARTBEAT.md")
        ),
        Source("memory/**/*.md", MEMORY, NOTE),
        *_skills("skills", place=MEMORY),
    ),
    home=".openclaw",
    variable="OPENCLAW_STATE_DIR",
    budget=Limit(60_000, setting="bootstrapTotalMaxChars"),
)

_HERMES_FILES = (".hermes.md", "HERMES.md", OVERRIDE, SHARED, "CLAUDE.md", ".cursorrules")
HERMES = Agent(
    "hermes",
    "Hermes",
    (
        Source("SOUL.md", HOME),
        Source(INDEX, MEMORY),
        Source("USER.md", MEMORY),
        *(Source(name, EACH, borrowed=n > 1, unless=_HERMES_FILES[:n]) for n, name in enumerate(_HERMES_FILES)),
        Source("skills/**/SKILL.md", HOME, SKILL),
    ),
    home=".hermes",
    variable="HERMES_HOME",
)

SERENA = Agent("serena", "Serena", (Source(".serena/memories/**/*.md", TOP, NOTE),))
LETTA = Agent("letta", "Letta", (Source("system/**/*.md", MEMORY), Source("**/*.md", MEMORY, NOTE)))

AGENTS = (
    CLAUDE_CODE,
    CODEX,
    COPILOT,
    CURSOR,
    GEMINI,
    CLINE,
    ROO,
    WINDSURF,
    KIRO,
    JUNIE,
    OPENCLAW,
    HERMES,
    SERENA,
    LETTA,
)
