"""The systems under test: what each installs and how it is set up."""

import sysconfig
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "benchmarks" / ".work"


@dataclass(frozen=True)
class System:
    name: str
    adapter: str
    """The class, as "module:name" within `benchmarks.adapters`."""
    package: str
    requirements: tuple[str, ...]
    setup: str
    """Printed with the figures. Changing it also outdates the cached stores and answers."""
    uses_torch: bool = True
    uses_spacy: bool = False

    @property
    def environment(self) -> Path:
        return WORK / "envs" / self.name

    @property
    def python(self) -> Path:
        return self._path("scripts") / "python"

    @property
    def site_packages(self) -> Path:
        return self._path("purelib")

    def describe(self) -> str:
        """The installed version and the set-up."""
        for found in distributions(name=self.package, path=[str(self.site_packages)]):
            return f"{self.package} {found.version}: {self.setup}"
        raise SystemExit(f"{self.name} is not installed: python -m benchmarks.setup")

    def _path(self, kind: str) -> Path:
        return Path(sysconfig.get_path(kind, "venv", {"base": str(self.environment)}))


FADEWELL = System(
    name="fadewell",
    adapter="fadewell:Fadewell",
    package="fadewell",
    requirements=("--editable", str(ROOT)),
    setup="the base install with en_core_web_sm, and default settings",
    uses_torch=False,
    uses_spacy=True,
)
MEM0_HYBRID = System(
    name="mem0-hybrid",
    adapter="mem0:Mem0Hybrid",
    package="mem0ai",
    requirements=("mem0ai[nlp]==2.2.1", "sentence-transformers", "fastembed"),
    setup="infer=False, MiniLM, embedded Qdrant, BM25 on spaCy's lemmas and stop words",
    uses_spacy=True,
)
MEM0_FAISS = System(
    name="mem0-faiss",
    adapter="mem0:Mem0Faiss",
    package="mem0ai",
    requirements=("mem0ai==2.2.1", "sentence-transformers", "faiss-cpu"),
    setup="infer=False, MiniLM, FAISS, vectors only, no spaCy",
)
NEURAL_MEMORY = System(
    name="neural-memory",
    adapter="neural_memory:NeuralMemory",
    package="neural-memory",
    requirements=("neural-memory[embeddings]==4.63.0", "hnswlib"),
    setup="free tier, lean profile, MiniLM in hnswlib from 0.3, no stratum cap; at most 10 hits",
)
LANGCHAIN = System(
    name="langchain",
    adapter="langchain:LangChainChroma",
    package="langchain-chroma",
    requirements=("langchain-chroma", "langchain-huggingface", "sentence-transformers"),
    setup="retriever on a persistent Chroma collection with no filter, MiniLM",
)
LLAMAINDEX = System(
    name="llamaindex",
    adapter="llamaindex:LlamaIndexVectorMemory",
    package="llama-index-core",
    requirements=(
        "llama-index-core",
        "llama-index-embeddings-huggingface",
        "llama-index-vector-stores-qdrant",
    ),
    setup="VectorMemory on embedded Qdrant with no filter, MiniLM, a node a turn",
)

SYSTEMS = {
    system.name: system
    for system in (FADEWELL, MEM0_HYBRID, MEM0_FAISS, NEURAL_MEMORY, LANGCHAIN, LLAMAINDEX)
}
