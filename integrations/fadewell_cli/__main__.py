from fadewell_cli import main

raise SystemExit(main())
