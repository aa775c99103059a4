"""A local web page for browsing, editing and previewing memories."""

from fadewell import MemoryBank
from fadewell.errors import require

__all__ = ["serve"]


def serve(bank: MemoryBank, *, user_id: str, namespace: str = "default", port: int = 8765) -> None:
    """Print the page's address and serve it on loopback until interrupted. Port 0 picks one."""
    for module in ("fastapi", "uvicorn"):
        require(module, "dashboard")
    from fadewell_dashboard.server import Dashboard

    dashboard = Dashboard(bank.user(user_id, namespace), port)
    print(f"The dashboard is at {dashboard.url} (Ctrl+C stops it)", flush=True)
    dashboard.run()
