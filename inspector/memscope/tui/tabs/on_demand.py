"""The tabs. Each is imported on first use, so that launching pays for one tab only."""

from memscope.tui.loader import Loader
from memscope.tui.tabs.base import Tab
from memscope.tui.tabs.memory import MemoryTab


def first_tab(loader: Loader) -> MemoryTab:
    if not loader.is_markdown:
        return MemoryTab(loader)
    from memscope.tui.tabs.lines import LinesTab

    return LinesTab(loader)


def new_tab(name: str, loader: Loader) -> Tab:
    of_markdown = loader.is_markdown
    match name:
        case "log":
            from memscope.tui.tabs.log import LogTab

            return LogTab(of_markdown=of_markdown)
        case "brief" if of_markdown:
            from memscope.tui.tabs.given import GivenTab

            return GivenTab()
        case "brief":
            from memscope.tui.tabs.brief import BriefTab

            return BriefTab()
        case "audit":
            from memscope.tui.tabs.audit import AuditTab

            return AuditTab()
        case "rot" if of_markdown:
            from memscope.tui.tabs.line_trend import LineTrendTab

            return LineTrendTab()
        case "rot":
            from memscope.tui.tabs.rot import RotTab

            return RotTab(loader.opened.path)
        case "whatif":
            from memscope.tui.tabs.whatif import WhatifTab

            return WhatifTab()
    raise KeyError(name)
