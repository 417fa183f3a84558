"""Consolidation of readings and topic vectors: small pure state machines behind one interface."""

from memscope_store.operators.stepping import Step, step, trace
from memscope_store.operators.topics import TopicStep, TopicTuning, topic_step
from memscope_store.operators.tuning import OPERATORS, Tuning
from memscope_store.operators.wording import number

__all__ = ["OPERATORS", "Step", "TopicStep", "TopicTuning", "Tuning", "number", "step", "topic_step", "trace"]
